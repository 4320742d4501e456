package object

// Form is the layout that goes with one header. Neighbours tend to share a header, so the inner loops
// keep the last form: a predicted comparison lets the processor run ahead, where looking up the shape
// would put three dependent loads and a product between one object and the next.
type Form struct {
	Header     Header // never 0 for an object
	Size       Size
	First, End Addr // the offsets of its slots
}

// Form gives the layout of an object with header h.
func (h Header) Form() Form {
	shape := h.Shape()
	first, end := shape.Slots(0, h)
	return Form{h, shape.Size(h), first, end}
}
