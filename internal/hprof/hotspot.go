package hprof

const (
	stackChunk = "jdk.internal.vm.StackChunk"
	mirror     = "java.lang.Class"
	// A mirror has this field from Java 8 on, where a class is an object on the heap, with its static fields.
	mirrorMark = "annotationData"
)

// padding keeps a contended field out of its neighbours' cache lines.
const padding = 128

// secrets is what HotSpot puts in the instances of one of its own classes, and leaves out of a dump.
type secrets struct {
	injected []basicType // fields of the JVM's own
	isPadded bool        // on both sides
	apart    []string    // fields that lie between paddings
	// isFixed says that, before Java 15, the references come first and no gap is filled.
	isFixed bool
}

// secretsOf tells the versions of a class apart by its fields. They are those of Java 8 to 25.
func (l *loader) secretsOf(c *class) secrets {
	has := func(name string) bool {
		_, ok := l.field(c, name)
		return ok
	}
	inject := func(fields ...basicType) secrets { return secrets{injected: fields} }
	const concurrent = "java.util.concurrent."
	pointer := typeLong
	if l.idSize == 4 && l.layout.Header == 8 {
		pointer = typeInt
	}
	switch c.name {
	case mirror:
		if !has(mirrorMark) {
			break
		}
		injected := []basicType{pointer, pointer, typeInt, typeInt, typeObject}
		if l.isFrom21 { // a lock for its initialisation
			injected = append(injected, typeObject)
		}
		for _, name := range [...]string{"protectionDomain", "signers"} {
			if !has(name) {
				injected = append(injected, typeObject)
			}
		}
		return secrets{injected: injected, isFixed: true}
	case "java.lang.ClassLoader":
		return secrets{injected: []basicType{pointer}, isFixed: true}
	case "java.lang.Module":
		return inject(pointer)
	case "java.lang.InternalError":
		if l.fillsGaps {
			return inject(typeByte)
		}
	case "java.lang.StackFrameInfo":
		return inject(typeChar)
	case "java.lang.invoke.MemberName":
		if !has("method") {
			return inject(typeObject, pointer, pointer)
		}
		return inject(pointer)
	case "java.lang.invoke.ResolvedMethodName":
		if !has("vmholder") {
			return inject(typeObject, pointer)
		}
		return inject(pointer)
	case "java.lang.invoke.MethodHandleNatives$CallSiteContext":
		if !l.fillsGaps {
			return inject(pointer)
		}
		return inject(pointer, typeLong)
	case "java.lang.invoke.CallSite":
		if l.fillsGaps && !has("context") {
			return inject(pointer, typeLong)
		}
	case "java.lang.Thread":
		if has("holder") {
			return inject(pointer, typeInt, typeChar, typeByte)
		}
		return secrets{apart: []string{"threadLocalRandomSeed", "threadLocalRandomProbe", "threadLocalRandomSecondarySeed"}}
	case "java.lang.VirtualThread":
		if has("onWaitingList") {
			return inject(pointer)
		}
	case stackChunk:
		return inject(typeObject, pointer, typeInt, typeByte, typeByte)
	case concurrent + "ConcurrentHashMap$CounterCell", concurrent + "atomic.Striped64$Cell", concurrent + "Exchanger$Slot":
		return secrets{isPadded: !has("q0")}
	case concurrent + "Exchanger$Node":
		return secrets{isPadded: has("bound")}
	case concurrent + "SubmissionPublisher$BufferedSubscription":
		return secrets{isPadded: true, apart: []string{"demand", "waiting"}}
	case concurrent + "ForkJoinPool":
		return secrets{apart: []string{"ctl", "parallelism"}}
	case concurrent + "ForkJoinPool$WorkQueue":
		apart := []string{"top", "source", "nsteals"}
		switch {
		case !l.fillsGaps:
			return secrets{isPadded: true}
		case has("parking"):
			apart = append(apart, "phase", "stackPred", "parking")
		case has("access"):
			apart = append(apart, "phase", "access")
		}
		return secrets{apart: apart}
	}
	return secrets{}
}

// isFrom15 reports whether the JVM is of version 15 or later, where a class's fields fill the gaps in its
// superclass. Hidden classes, with their data, came in the same version.
func (c *catalogue) isFrom15() bool {
	return c.classNamed(mirror) == nil || c.declares(mirror, "classData")
}

func (c *catalogue) declares(class, field string) (ok bool) {
	if k := c.classNamed(class); k != nil {
		_, ok = c.field(k, field)
	}
	return ok
}

// classNamed gives the first class of that name that has fields, or nil.
func (c *catalogue) classNamed(name string) *class {
	for _, k := range c.classOrder {
		if len(k.fields) > 0 && c.className(k.id) == name {
			return k
		}
	}
	return nil
}
