package vm

// Core is one that a test may choose.
type Core = func(*State, int)

var DefaultCore, PortableCore Core = runCore, runPortableCore

// UseCore makes all states run on core, and count its stops for step, until restore is called.
func UseCore(core Core, stops *int) (restore func()) {
	runCore = func(s *State, results int) {
		core(s, results)
		*stops += b2i(s.exit == toStep)
	}
	return func() { runCore = DefaultCore }
}
