// Package hprof reads a JVM's heap dump into a graph, and writes a graph as such a dump.
package hprof

// Magic starts every dump. The version and a NUL follow.
const Magic = "JAVA PROFILE "

type recordTag uint8

const (
	tagText        recordTag = 0x01
	tagLoadClass   recordTag = 0x02
	tagFrame       recordTag = 0x04
	tagTrace       recordTag = 0x05
	tagSites       recordTag = 0x06
	tagStartThread recordTag = 0x0a
	tagDump        recordTag = 0x0c
	tagSegment     recordTag = 0x1c
	tagDumpEnd     recordTag = 0x2c

	recordHeaderSize = 9
)

// itemTag is the tag of a sub-record of a dump.
type itemTag uint8

const (
	rootJNIGlobal   itemTag = 0x01
	rootJNILocal    itemTag = 0x02
	rootJavaFrame   itemTag = 0x03
	rootNativeStack itemTag = 0x04
	rootStickyClass itemTag = 0x05
	rootThreadBlock itemTag = 0x06
	rootMonitor     itemTag = 0x07
	rootThread      itemTag = 0x08
	rootUnknown     itemTag = 0xff

	itemClass          itemTag = 0x20
	itemInstance       itemTag = 0x21
	itemObjectArray    itemTag = 0x22
	itemPrimitiveArray itemTag = 0x23
)

// basicType is the type of a field or an element.
type basicType uint8

const (
	typeObject basicType = 2
	typeChar   basicType = 5
	typeByte   basicType = 8
	typeInt    basicType = 10
	typeLong   basicType = 11
)

var primitives = [typeLong + 1]struct {
	name       string
	descriptor byte
	size       int64
}{
	4: {"boolean", 'Z', 1}, 5: {"char", 'C', 2}, 6: {"float", 'F', 4}, 7: {"double", 'D', 8},
	8: {"byte", 'B', 1}, 9: {"short", 'S', 2}, 10: {"int", 'I', 4}, 11: {"long", 'J', 8},
}

// serial numbers a class, a thread or a stack trace.
type serial uint32
