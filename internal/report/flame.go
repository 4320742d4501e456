package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tenure/tenure/internal/graph"
	"github.com/tenure/tenure/stats"
	"github.com/tenure/tenure/trace"
)

// maxFlameDepth is the most frames of a stack that are drawn: the innermost ones.
const maxFlameDepth = 48

// flame is a box of a flame graph. Its amounts include its children's.
type flame struct {
	Name     string      `json:"name"`
	Kind     flameKind   `json:"kind"`
	Bytes    stats.Bytes `json:"value"`
	Objects  int64       `json:"objects"`
	Children []*flame    `json:"children,omitempty"`
}

type flameKind string

const (
	flameCall flameKind = "call"
	flameType flameKind = "type"
	flameRest flameKind = "rest"
)

// measure picks the amounts that a flame graph shows.
type measure func(trace.Totals) (stats.Bytes, int64)

func live(t trace.Totals) (stats.Bytes, int64)      { return t.LiveBytes, t.LiveObjects }
func allocated(t trace.Totals) (stats.Bytes, int64) { return t.AllocatedBytes, t.AllocatedObjects }

// flameOf merges the sites' stacks from the outermost call, and keeps the budget's number of the
// widest boxes. It gives nil if the sites have no bytes.
func flameOf(sites []trace.Site, amounts measure, budget int) *flame {
	type key struct {
		parent *flame
		frame  trace.Function
		kind   flameKind
	}
	root := &flame{Name: "all", Kind: flameRest}
	boxes, known := []*flame{root}, map[key]*flame{}
	for _, site := range sites {
		bytes, objects := amounts(site.Totals)
		if bytes <= 0 {
			continue
		}
		box := root
		box.add(bytes, objects)
		descend := func(frame trace.Function, kind flameKind) {
			frame.ID = 0
			k := key{box, frame, kind}
			child := known[k]
			if child == nil {
				child = &flame{Name: frameName(frame), Kind: kind}
				known[k], boxes, box.Children = child, append(boxes, child), append(box.Children, child)
			}
			box = child
			box.add(bytes, objects)
		}
		if len(site.Frames) == 0 {
			descend(trace.Function{Name: noStack}, flameRest)
		} else if len(site.Frames) > maxFlameDepth {
			descend(trace.Function{Name: "(outer calls)"}, flameRest)
		}
		for _, frame := range slices.Backward(site.Frames[:min(len(site.Frames), maxFlameDepth)]) {
			descend(frame, flameCall)
		}
		descend(trace.Function{Name: site.Type}, flameType)
	}
	if root.Bytes == 0 {
		return nil
	}
	prune(boxes, budget)
	return root
}

const noStack = "(no known line)"

func (f *flame) add(bytes stats.Bytes, objects int64) {
	f.Bytes, f.Objects = f.Bytes+bytes, f.Objects+objects
}

func frameName(f trace.Function) string {
	name, location := f.Name, f.Location()
	if name != "" && location != "" {
		return shown(name, maxName/2) + " (" + shown(location, maxName) + ")"
	}
	return shown(cmp.Or(name, location, "?"), maxName)
}

// prune needs boxes to list each parent before its children. As no child is wider than its parent,
// the widest then form a tree.
func prune(boxes []*flame, budget int) {
	widestFirst := func(a, b *flame) int { return cmp.Compare(b.Bytes, a.Bytes) }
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
				rest.add(child.Bytes, child.Objects)
			}
			return !kept[child]
		})
		slices.SortStableFunc(box.Children, widestFirst)
		if left := all - len(box.Children); left > 0 {
			rest.Name = fmt.Sprintf("(%s more)", graph.Grouped(int64(left)))
			box.Children = append(box.Children, rest)
		}
	}
}
