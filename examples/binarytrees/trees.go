package main

import (
	"github.com/tenure/tenure"
	"github.com/tenure/tenure/raw"
)

var (
	nodeType    = tenure.MustType(tenure.TypeSpec{Name: "node", Slots: []string{"left", "right"}})
	node        = raw.BlueprintOf(nodeType)
	left, right = raw.OffsetOf(nodeType, "left"), raw.OffsetOf(nodeType, "right")
)

// forest builds trees. After the first refusal it keeps the error, and every tree is nil.
type forest struct {
	thread *raw.Thread
	err    error
}

func (f *forest) countAll(depth int) int {
	nodes := f.count(f.build(depth + 1))
	longLived := f.thread.PushRoot(f.build(depth))
	for d := 4; d <= depth; d += 4 {
		for i := 1 << (depth - d + 4); i > 0 && f.err == nil; i-- {
			nodes += f.count(f.build(d))
		}
	}
	return nodes + f.count(f.thread.Root(longLived))
}

// build makes the children first, so that a node is filled while it is new, with no barrier.
// May collect.
func (f *forest) build(depth int) raw.Value {
	t := f.thread
	if depth == 0 {
		if leaf := t.TryNew(node); leaf != 0 {
			return leaf.Value()
		}
		return f.join(raw.Nil, raw.Nil)
	}
	if f.err != nil {
		return raw.Nil
	}
	t.PushRoot(f.build(depth - 1)) // building the right child may move the left
	r := f.build(depth - 1)
	l := t.PopRoot()
	n := t.TryNew(node)
	if n == 0 {
		return f.join(l, r)
	}
	t.Init(n, left, l)
	t.Init(n, right, r)
	return n.Value()
}

// join is the slow way to make a node. May collect.
func (f *forest) join(l, r raw.Value) raw.Value {
	if f.err != nil {
		return raw.Nil
	}
	t := f.thread
	t.PushRoot(l)
	t.PushRoot(r)
	n, err := t.New(node)
	r, l = t.PopRoot(), t.PopRoot()
	if f.err = err; err != nil {
		return raw.Nil
	}
	t.Init(n, left, l)
	t.Init(n, right, r)
	return n.Value()
}

func (f *forest) count(tree raw.Value) int {
	if f.err != nil {
		return 0
	}
	return count(f.thread, tree.Ref())
}

// count goes right first, which is the order of addresses both in the nursery and after a copy.
func count(t *raw.Thread, tree raw.Ref) int {
	for n := 1; ; n++ {
		r := t.Load(tree, right)
		if r == raw.Nil {
			return n
		}
		n += count(t, r.Ref())
		tree = t.Load(tree, left).Ref()
	}
}
