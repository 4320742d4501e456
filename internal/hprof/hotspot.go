package hprof

const stackChunk = "jdk.internal.vm.StackChunk"

// padding keeps a contended field out of its neighbours' cache lines.
const padding = 128

// secrets is what HotSpot puts in the instances of one of its own classes, and leaves out of a dump.
type secrets struct {
	injected []basicType // fields of the JVM's own
	isPadded bool        // on both sides
	apart    []string    // fields that lie between paddings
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
	case "java.lang.ClassLoader", "java.lang.Module":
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
		if !l.fillsGaps {
			return secrets{isPadded: true}
		}
		return secrets{apart: []string{"top", "access", "phase", "stackPred", "source", "nsteals", "parking"}}
	}
	return secrets{}
}

// isFrom15 reports whether the JVM is of version 15 or later, where a class's fields fill the gaps in its
// superclass. Hidden classes, with their data, came in the same version.
func (c *catalogue) isFrom15() bool {
	for _, k := range c.classOrder {
		if c.className(k.id) == "java.lang.Class" && len(k.fields) > 0 {
			_, ok := c.field(k, "classData")
			return ok
		}
	}
	return true
}
