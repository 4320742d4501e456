package graph

import (
	"hash/maphash"
	"slices"

	"github.com/tenure/tenure/stats"
)

// maxGroupSteps bounds how far the members of a group are followed together.
const maxGroupSteps = 12

// kinship is what the members of a group have in common.
type kinship struct {
	Name
	typ TypeID
}

// kinOf tells references apart by their targets' types too, unless they are named variables or threads.
func (h *hunt) kinOf(n Node) kinship {
	k := kinship{Name: h.essenceOf(h.arrival(n), akin)}
	if k.Kind != Thread && (k.Kind >= Holder || !k.Kind.isVariable() || k.Text == "") {
		k.typ = h.TypeOf(n)
	}
	return k
}

func (h *hunt) familyOf(n Node) kinship { return kinship{Name: h.essenceOf(h.arrival(n), ofFamily)} }

// knownEssence spares a hunt the text of a label that it meets many times.
type knownEssence struct {
	label    Label
	likeness likeness
	name     Name
}

func (h *hunt) essenceOf(label Label, l likeness) Name {
	known := &h.essences[label%Label(len(h.essences))]
	if known.label != label || known.likeness != l {
		*known = knownEssence{label, l, l.essence(h.Name(label))}
	}
	return known.name
}

// takeGroups removes from nodes each heavy group that has one kinship, among those whose routes end in
// a wanted kind of reference. A group has its heaviest member first.
func (h *hunt) takeGroups(nodes *column, wanted func(Kind) bool, kinshipOf func(Node) kinship) [][]Node {
	var groups [][]Node
	weights, groupOf := h.heavyKinships(nodes, wanted, kinshipOf), map[kinship]int{}
	if len(weights) == 0 {
		return nil
	}
	var kept uint32
	for i := range nodes.len {
		n := nodes.at(i)
		var k kinship
		isWanted := wanted(h.arrival(n).Kind())
		if isWanted {
			k = kinshipOf(n)
		}
		if !isWanted || weights[k] < h.floor {
			nodes.set(kept, n)
			kept++
			continue
		}
		if _, ok := groupOf[k]; !ok {
			groupOf[k], groups = len(groups), append(groups, nil)
		}
		h.job.charge(24) // with what append leaves behind
		groups[groupOf[k]] = h.enlist(groups[groupOf[k]], n)
	}
	nodes.len = kept
	return groups
}

// enlist adds n to a group, and keeps the heaviest first.
func (h *hunt) enlist(group []Node, n Node) []Node {
	if group = append(group, n); h.weight(n) > h.weight(group[0]) {
		group[0], group[len(group)-1] = n, group[0]
	}
	return group
}

// heavyKinships weighs every kinship that is heavy, and few others: a scope can have millions, so they
// are first weighed by their hashes.
func (h *hunt) heavyKinships(nodes *column, wanted func(Kind) bool, kinshipOf func(Node) kinship) map[kinship]stats.Bytes {
	buckets, seed := h.job.wide(min(nodes.len, maxInterned)), maphash.MakeSeed()
	defer h.job.release(&buckets.low, &buckets.high.words)
	each := func(visit func(k kinship, bucket uint32, weight stats.Bytes)) {
		for i := range nodes.len {
			h.job.tick()
			if n := nodes.at(i); wanted(h.arrival(n).Kind()) {
				k := kinshipOf(n)
				visit(k, uint32(maphash.Comparable(seed, k)%uint64(buckets.low.len)), h.weight(n))
			}
		}
	}
	var most stats.Bytes
	each(func(_ kinship, bucket uint32, weight stats.Bytes) {
		weight += stats.Bytes(buckets.at(bucket))
		buckets.set(bucket, uint64(weight))
		most = max(most, weight)
	})
	if most < h.floor {
		return nil
	}
	weights := map[kinship]stats.Bytes{}
	each(func(k kinship, bucket uint32, weight stats.Bytes) {
		if stats.Bytes(buckets.at(bucket)) >= h.floor {
			weights[k] += weight
		}
	})
	return weights
}

func (a *Analysis) weightOf(nodes []Node) (weight stats.Bytes) {
	for _, n := range nodes {
		weight += a.weight(n)
	}
	return weight
}

// inGroup is under for holders that are alike, which have been followed together for some steps.
// It gives none for the insides of collections.
func (h *hunt) inGroup(members []Node, steps int) []hoard {
	first := members[0]
	if weight := h.weightOf(members); weight-h.weight(first) < h.floor && isBulk(h.weight(first), weight) {
		return h.under(first)
	}
	head, isList := h.listHead(first)
	isList = isList && h.whole(head, first) == first
	if !isList && steps < maxGroupSteps && h.arrival(first).Kind() != Final {
		if found := h.inBranches(members, steps); len(found) > 0 {
			return found
		}
	}
	if h.isPart(first) {
		return nil
	}
	var found []hoard
	for _, alike := range h.byOrigin(members) {
		switch {
		case h.weightOf(alike) < h.floor:
		case len(alike) == 1:
			found = append(found, h.under(alike[0])...)
		default:
			group := h.of(alike)
			group.isList = isList && alike[0] == first
			found = append(found, group)
		}
	}
	return found
}

// inBranches finds the hoards behind the fields and variables that members have in common. It gives
// none if the members are better named as wholes.
func (h *hunt) inBranches(members []Node, steps int) (found []hoard) {
	light := h.job.column(0)
	defer h.job.release(&light)
	for _, n := range members {
		for c := range h.routedFrom(h.Graph, n) {
			light.push(c)
		}
	}
	isScope, followed := h.arrival(members[0]).Kind() == Thread, 0
	var weight stats.Bytes
	for _, branch := range h.takeGroups(&light, func(k Kind) bool { return k != Index && k != Key }, h.kinOf) {
		inside := slices.DeleteFunc(h.inGroup(branch, steps+1), func(f hoard) bool { return h.isPart(f.tops[0]) })
		if len(inside) == 0 {
			for _, n := range branch {
				light.push(n)
			}
			continue
		}
		for i := range inside {
			inside[i].belongTo(h.Graph, h.TypeOf(h.previous(branch[0])), len(inside[i].tops))
		}
		kind := h.arrival(branch[0]).Kind()
		isScope = isScope || kind == Hidden || kind.isVariable()
		found, followed, weight = append(found, inside...), followed+len(branch), weight+h.weightOf(branch)
	}
	if !isScope && (!isBulk(weight, h.weightOf(members)) || followed > len(members) && areOneLeak(found)) {
		return nil
	}
	return h.withRest(found, members, &light)
}

// byOrigin divides a group where its heavy members hold different things. The light ones stay together.
func (h *hunt) byOrigin(members []Node) (groups [][]Node) {
	if h.weight(members[0]) < h.floor {
		return [][]Node{members}
	}
	groupOf := map[origin]int{}
	join := func(nodes []Node) {
		from := h.of(nodes).origin
		if _, ok := groupOf[from]; !ok {
			groupOf[from], groups = len(groups), append(groups, nil)
		}
		for _, n := range nodes {
			groups[groupOf[from]] = h.enlist(groups[groupOf[from]], n)
		}
	}
	var light []Node
	for _, n := range members {
		if h.weight(n) >= h.floor {
			join([]Node{n})
		} else {
			light = append(light, n)
		}
	}
	if len(light) > 0 {
		join(light)
	}
	return groups
}
