package graph

import (
	"maps"
	"math"
	"slices"

	"github.com/tenure/tenure/stats"
)

// NoLine names the row of a diff that has all that no line is known to have allocated.
const NoLine = "no known line"

// pair has a figure for each side of a diff.
type pair[T any] = [2]T

// lineChanges divides each heap among lines, so that the rows add up to the whole. It gives none if no
// line is known.
func lineChanges(before, after *Analysis) []Change {
	totals, samples := map[string]pair[Count]{}, map[string]map[string]pair[SiteRow]{}
	hasLines := false
	for side, a := range [...]*Analysis{before, after} {
		for _, row := range a.ByType {
			total := totals[row.Name]
			total[side].Add(row.Count)
			totals[row.Name] = total
		}
		for _, row := range a.BySite {
			if samples[row.Type] == nil {
				samples[row.Type] = map[string]pair[SiteRow]{}
			}
			line := samples[row.Type][row.Location]
			line[side].Add(row.Count)
			line[side].tracked.Add(row.tracked)
			samples[row.Type][row.Location], hasLines = line, hasLines || row.Location != ""
		}
	}
	if !hasLines {
		return nil
	}
	counts, rest := pair[map[string]Count]{{}, {}}, pair[Count]{before.Reachable, after.Reachable}
	for typ, byLine := range samples {
		lines := slices.Sorted(maps.Keys(byLine))
		rows := make([]pair[SiteRow], len(lines))
		for i, line := range lines {
			rows[i] = byLine[line]
		}
		objects := apportion(totals[typ], rows, func(c Count) int64 { return c.Objects })
		bytes := apportion(totals[typ], rows, func(c Count) int64 { return int64(c.Bytes) })
		for side := range counts {
			for i, line := range lines {
				if share := (Count{objects[side][i], stats.Bytes(bytes[side][i])}); line != "" {
					rest[side].Add(Count{-share.Objects, -share.Bytes})
					share.Add(counts[side][line])
					counts[side][line] = share
				}
			}
		}
	}
	counts[0][NoLine], counts[1][NoLine] = rest[0], rest[1]
	return changes(counts[0], counts[1])
}

// apportion shares the exact totals of one type out among the lines that have samples of it. What a line's
// samples stand for on both sides gets the same amount on both, so that it never changes by another
// line's error. Its other samples share what remains.
func apportion(total pair[Count], rows []pair[SiteRow], measure func(Count) int64) (shares pair[[]int64]) {
	untracked := pair[int64]{measure(total[0]), measure(total[1])}
	common, changed := make([]float64, len(rows)), pair[[]float64]{}
	for i, row := range rows {
		others := func(side int) float64 { return float64(max(0, measure(row[side].Count)-measure(row[side].tracked))) }
		common[i] = min(others(0), others(1))
		for side := range row {
			untracked[side] -= measure(row[side].tracked)
			changed[side] = append(changed[side], others(side)-common[i])
		}
	}
	steady := min(untracked[0], untracked[1])
	if lost, gained := sum(changed[0]), sum(changed[1]); lost > 0 && gained > 0 {
		part := sum(common) / (2*sum(common) + lost + gained)
		steady = min(steady, int64(part*float64(untracked[0]+untracked[1])))
	}
	steadyShares := spread(steady, common)
	for side := range shares {
		shares[side] = spread(untracked[side]-sum(steadyShares), changed[side])
		for i, row := range rows {
			shares[side][i] += steadyShares[i] + measure(row[side].tracked)
		}
	}
	return shares
}

// spread divides as much of an amount as samples of these weights can stand for, without a remainder.
func spread(amount int64, weights []float64) []int64 {
	shares, whole := make([]int64, len(weights)), sum(weights)
	if float64(amount) > maxStretch*whole {
		amount = int64(maxStretch * whole)
	}
	var passed float64
	var given int64
	for i, weight := range weights {
		if passed += weight; weight > 0 {
			shares[i] = min(amount, int64(math.Round(passed/whole*float64(amount)))) - given
			given += shares[i]
		}
	}
	return shares
}

func sum[T int64 | float64](values []T) (total T) {
	for _, v := range values {
		total += v
	}
	return total
}
