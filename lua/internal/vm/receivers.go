package vm

// Tables, Strings and Debug each hold the operations on one part of a state. They are the state's
// pointer under another name, so they cost nothing to get or to pass.
type (
	// Tables makes, reads and writes tables, without metamethods.
	Tables struct{ *State }
	// Strings makes strings.
	Strings struct{ *State }
	// Debug inspects frames and functions.
	Debug struct{ *State }
)

// Tables gives the operations on the state's tables.
func (s *State) Tables() Tables { return Tables{s} }

// Strings gives the operations that make strings.
func (s *State) Strings() Strings { return Strings{s} }

// Debug gives the state's debug information.
func (s *State) Debug() Debug { return Debug{s} }
