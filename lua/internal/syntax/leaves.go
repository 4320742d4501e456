package syntax

// A node takes 20 bytes, and a token may take one. So the commonest operands have no node of their own:
// their parent holds a negative NodeID, which is a Leaf, and they are on its line. That can be the A of a
// Field, Index, Binary, Compare, Assign or Unary other than Not, and the B of an Index, Binary or Compare.

// Leaf is a Constant, a Local or an Upvalue, with its A. The zero Leaf is none.
type Leaf struct {
	Kind Kind
	A    int32
}

// leafKindBits hold Constant, Local or Upvalue. maxSource leaves room for them.
const leafKindBits = 2

// Leaf gives the node as one, which it must be.
func (n *Node) Leaf() Leaf { return Leaf{n.Kind, n.A} }

// IsLeaf reports whether id stands for a Leaf, and is no index.
func (id NodeID) IsLeaf() bool { return id < 0 }

// Leaf gives the one that id stands for.
func (id NodeID) Leaf() Leaf {
	return Leaf{Kind(^id & (1<<leafKindBits - 1)), int32(^id >> leafKindBits)}
}

// Head gives the Kind and the A of a node or a leaf.
func (t *Tree) Head(id NodeID) Leaf {
	if id.IsLeaf() {
		return id.Leaf()
	}
	return t.Nodes.At(id).Leaf()
}

// pluck turns the newest node into a leaf for a parent on a line, if its kind is highest or below.
func (p *parser) pluck(child int32, highest Kind, line int32) int32 {
	id := NodeID(child)
	if id != p.tree.Nodes.Last() {
		return child
	}
	n := p.node(id)
	if n.Kind > highest || n.Line != line || n.Parenthesised {
		return child
	}
	p.tree.Nodes.Truncate(id - 1)
	return ^(n.A<<leafKindBits | int32(n.Kind))
}

// addOperation is add for a Field, Index, Binary or Compare.
func (p *parser) addOperation(n Node) NodeID {
	if n.Line == 0 {
		n.Line = p.lastLine
	}
	if n.Kind != Field {
		n.B = p.pluck(n.B, Local, n.Line)
	}
	highest := Local // any other upvalue is loaded at once, by an instruction with its own line
	if n.Kind == Field || n.Kind == Index {
		highest = Upvalue
	}
	n.A = p.pluck(n.A, highest, n.Line)
	return p.add(n)
}
