package graph

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tenure/tenure/stats"
)

// Change is the difference in one type, site or holder.
type Change struct {
	Name          string
	Before, After Count
	// Holders is more than 1 for a group of holders.
	Holders int
}

// Growth gives the bytes that were gained.
func (c Change) Growth() stats.Bytes { return c.After.Bytes - c.Before.Bytes }

// Diff lists what changed among reachable objects, the greatest growth first.
type Diff struct {
	Total   Change
	Types   []Change
	Sites   []Change // by location; they add up to Total, if there are any
	Holders []Change // by path; they add up to Total
}

// Compare finds what grew and what shrank. Objects move, so holders are matched by their paths.
func Compare(before, after *Analysis) (_ Diff, err error) {
	defer Catch(&err)
	return Diff{
		Total:   Change{Before: before.Reachable, After: after.Reachable},
		Types:   changes(before.typeCounts(), after.typeCounts()),
		Sites:   lineChanges(before, after),
		Holders: holderChanges(before, after),
	}, nil
}

func (a *Analysis) typeCounts() map[string]Count {
	counts := map[string]Count{}
	for _, row := range a.ByType {
		counts[row.Name] = row.Count
	}
	return counts
}

func changes(before, after map[string]Count) (list []Change) {
	names := maps.Clone(before)
	maps.Copy(names, after)
	for name := range names {
		if before[name] != after[name] {
			list = append(list, Change{Name: name, Before: before[name], After: after[name]})
		}
	}
	return byGrowth(list)
}

func byGrowth(list []Change) []Change {
	slices.SortStableFunc(list, func(x, y Change) int {
		return cmp.Or(cmp.Compare(y.Growth(), x.Growth()), cmp.Compare(x.Name, y.Name))
	})
	return list
}
