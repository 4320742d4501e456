package vm

// Each of these holds the operations on one part of a state. They are the state's pointer under
// another name, so they cost nothing to get or to pass.
type (
	// Tables makes, reads and writes tables, without metamethods.
	Tables struct{ *State }
	// Strings makes strings.
	Strings struct{ *State }
	// Debug inspects frames and functions.
	Debug struct{ *State }
	// Hooks sets and calls debug hooks.
	Hooks struct{ *State }
	// Coroutines makes coroutines and switches between them.
	Coroutines struct{ *State }
	// Tasks runs the calls that a host can pause.
	Tasks struct{ *State }
	// Collector requests collections and runs finalizers.
	Collector struct{ *State }

	// stepper gives each instruction its full meaning.
	stepper struct{ *State }
	// caches teaches the inline caches.
	caches struct{ *State }
	// messages words the machine's errors.
	messages struct{ *State }
	// timekeeper books time for a CPU profile.
	timekeeper struct{ *State }
)

// Tables gives the operations on the state's tables.
func (s *State) Tables() Tables { return Tables{s} }

// Strings gives the operations that make strings.
func (s *State) Strings() Strings { return Strings{s} }

// Debug gives the state's debug information.
func (s *State) Debug() Debug { return Debug{s} }

// Hooks gives the state's debug hooks.
func (s *State) Hooks() Hooks { return Hooks{s} }

// Coroutines gives the operations on the state's coroutines.
func (s *State) Coroutines() Coroutines { return Coroutines{s} }

// Tasks gives the operations on the state's tasks.
func (s *State) Tasks() Tasks { return Tasks{s} }

// Collector gives the control of the state's collections.
func (s *State) Collector() Collector { return Collector{s} }

func (s *State) stepper() stepper       { return stepper{s} }
func (s *State) caches() caches         { return caches{s} }
func (s *State) messages() messages     { return messages{s} }
func (s *State) timekeeper() timekeeper { return timekeeper{s} }
