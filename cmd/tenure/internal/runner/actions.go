package runner

// action is one of lua's flags that take effect in the order in which they are given.
type action struct {
	flag     byte // 'e', 'l' or 'W'
	argument string
}

type actionFlag struct {
	flag    byte
	kind    string
	actions *[]action
}

func (f actionFlag) Type() string   { return f.kind }
func (f actionFlag) String() string { return "" }

func (f actionFlag) Set(argument string) error {
	*f.actions = append(*f.actions, action{f.flag, argument})
	return nil
}
