package gc

// form is the layout that goes with one header. Neighbours tend to share a header, so the inner loops
// keep the last form: a predicted comparison lets the processor run ahead, where looking up the shape
// would put three dependent loads and a product between one object and the next.
type form struct {
	header     header // never 0 for an object
	size       size
	first, end addr // the offsets of its slots
}

func formOf(h header) form {
	shape := h.Shape()
	first, end := shape.Slots(0, h)
	return form{h, shape.Size(h), first, end}
}
