package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tenure/tenure/internal/graph"
	"github.com/tenure/tenure/trace"
)

// maxFlameDepth is the most frames of a stack that are drawn: the innermost ones.
const maxFlameDepth = 48

// flame is a box of a flame graph. Its amounts include its children's.
type flame struct {
	Name string    `json:"name"`
	Kind flameKind `json:"kind"`
	amount
	Children []*flame `json:"children,omitempty"`
}

// amount is what a box stands for: bytes and their objects, or nanoseconds.
type amount struct {
	Value   int64 `json:"value"`
	Objects int64 `json:"objects,omitempty"`
}

func (a *amount) add(b amount) { a.Value, a.Objects = a.Value+b.Value, a.Objects+b.Objects }

type flameKind string

const (
	flameCall    flameKind = "call"
	flameForeign flameKind = "foreign" // a call that is not the guest's
	flameType    flameKind = "type"
	flameRest    flameKind = "rest"
)

// measure picks the amounts that a flame graph of sites shows.
type measure func(trace.Totals) amount

func live(t trace.Totals) amount      { return amount{int64(t.LiveBytes), t.LiveObjects} }
func allocated(t trace.Totals) amount { return amount{int64(t.AllocatedBytes), t.AllocatedObjects} }

// flameOf draws the sites' stacks, down to their types, in the budget's number of boxes. It gives nil
// if the sites have no bytes.
func flameOf(sites []trace.Site, of measure, budget int) *flame {
	f := newFlames()
	for _, site := range sites {
		if a := of(site.Totals); a.Value > 0 {
			f.descend(f.addStack(site.Frames, a), trace.Function{Name: site.Type}, flameType, a)
		}
	}
	return f.pruned(budget)
}

// flameOfTime is flameOf for processor time. A box is wider than its children by its own time.
func flameOfTime(stacks []trace.TimedStack, budget int) *flame {
	f := newFlames()
	for _, stack := range stacks {
		if stack.Time > 0 {
			f.addStack(stack.Frames, amount{Value: int64(stack.Time)})
		}
	}
	for key, box := range f.known {
		if key.kind == flameCall && key.frame.File == "" {
			box.Kind = flameForeign
		}
	}
	return f.pruned(budget)
}

// flames merges stacks from their outermost calls.
type flames struct {
	boxes []*flame // each after its parent
	known map[flameKey]*flame
}

type flameKey struct {
	parent *flame
	frame  trace.Function
	kind   flameKind
}

func newFlames() *flames {
	return &flames{[]*flame{{Name: "all", Kind: flameRest}}, map[flameKey]*flame{}}
}

const noStack = "(no known line)"

// addStack adds an amount along a stack, and gives the innermost box.
func (f *flames) addStack(frames []trace.Function, a amount) *flame {
	box := f.boxes[0]
	box.add(a)
	if len(frames) == 0 {
		box = f.descend(box, trace.Function{Name: noStack}, flameRest, a)
	} else if len(frames) > maxFlameDepth {
		box = f.descend(box, trace.Function{Name: "(outer calls)"}, flameRest, a)
	}
	for _, frame := range slices.Backward(frames[:min(len(frames), maxFlameDepth)]) {
		box = f.descend(box, frame, flameCall, a)
	}
	return box
}

func (f *flames) descend(parent *flame, frame trace.Function, kind flameKind, a amount) *flame {
	frame.ID = 0
	key := flameKey{parent, frame, kind}
	child := f.known[key]
	if child == nil {
		child = &flame{Name: frameName(frame), Kind: kind}
		f.known[key], f.boxes, parent.Children = child, append(f.boxes, child), append(parent.Children, child)
	}
	child.add(a)
	return child
}

func frameName(f trace.Function) string {
	name, location := f.Name, f.Location()
	if name != "" && location != "" {
		return shown(name, maxName/2) + " (" + shown(location, maxName) + ")"
	}
	return shown(cmp.Or(name, location, "?"), maxName)
}

// pruned gives the root of the widest boxes, which form a tree, as no child is wider than its parent or
// comes before it. It gives nil for a graph of nothing.
func (f *flames) pruned(budget int) *flame {
	root, boxes := f.boxes[0], f.boxes
	if root.Value == 0 {
		return nil
	}
	widestFirst := func(a, b *flame) int { return cmp.Compare(b.Value, a.Value) }
	slices.SortStableFunc(boxes, widestFirst)
	boxes = boxes[:min(len(boxes), budget)]
	kept := make(map[*flame]bool, len(boxes))
	for _, box := range boxes {
		kept[box] = true
	}
	for _, box := range boxes {
		rest, all := &flame{Kind: flameRest}, len(box.Children)
		box.Children = slices.DeleteFunc(box.Children, func(child *flame) bool {
			if !kept[child] {
				rest.add(child.amount)
			}
			return !kept[child]
		})
		slices.SortStableFunc(box.Children, widestFirst)
		if left := all - len(box.Children); left > 0 {
			rest.Name = fmt.Sprintf("(%s more)", graph.Grouped(int64(left)))
			box.Children = append(box.Children, rest)
		}
	}
	return root
}
