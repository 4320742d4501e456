package graph

import (
	"cmp"
	"math"
	"slices"

	"github.com/tenure/tenure/stats"
)

// TypeRow counts the objects of all types of one name.
type TypeRow struct {
	Name  string `json:"name"`
	Count        // reachable
	// Retained is held by single objects of the type, counting none twice.
	Retained           stats.Bytes `json:"retained_bytes"`
	UnreachableObjects int64       `json:"unreachable_objects"`
	UnreachableBytes   stats.Bytes `json:"unreachable_bytes"`
}

// SiteRow counts the reachable objects of one type from one stack: an estimate, if they were sampled.
type SiteRow struct {
	Location string
	Type     string
	Stack    []Frame // innermost first
	Count
	tracked Count // the samples themselves
}

func (a *Analysis) countTypes() {
	a.job.begin("counting types", 2*int(a.Len()))
	var rows []TypeRow
	rowOf, byName := make([]int, len(a.Types)), map[string]int{}
	for id, t := range a.Types {
		row, ok := byName[t.Name]
		if !ok {
			row = len(rows)
			rows = append(rows, TypeRow{Name: Printable(t.Name)})
		}
		rowOf[id] = row
		if id != 0 {
			byName[t.Name] = row
		}
	}
	a.Unreachable = a.Omitted
	for n := range a.Len() {
		a.job.tick()
		row, count := &rows[rowOf[a.countedAs(n)]], a.count(n)
		if a.reaches(n) {
			row.Add(count)
			a.Reachable.Add(count)
			a.Loose.add(a.Graph, n)
		} else {
			row.UnreachableObjects += count.Objects
			row.UnreachableBytes += count.Bytes
			a.Unreachable.Add(count)
		}
	}
	open := make([]int, len(rows))
	a.walkRetained(Root, func(n Node) {
		row := rowOf[a.countedAs(n)]
		if open[row]++; open[row] == 1 {
			rows[row].Retained += a.Retained(n)
		}
	}, func(n Node) { open[rowOf[a.countedAs(n)]]-- })

	a.ByType = slices.DeleteFunc(rows, func(r TypeRow) bool { return r.Count == Count{} && r.UnreachableObjects == 0 })
	slices.SortFunc(a.ByType, func(x, y TypeRow) int { return cmp.Or(cmp.Compare(y.Bytes, x.Bytes), cmp.Compare(x.Name, y.Name)) })
}

// estimate is a Count that samples add fractions to.
type estimate struct{ objects, bytes float64 }

func (e *estimate) add(g *Graph, n Node) {
	standsFor := g.StandsFor(n)
	e.objects += standsFor
	e.bytes += standsFor * float64(g.Size(n))
}

// StandsFor gives how many objects of its site n stands for, itself included.
func (g *Graph) StandsFor(n Node) float64 {
	return float64(max(1, math.Float32frombits(g.standsFor.at(n))))
}

func (e estimate) count() Count {
	return Count{int64(math.Round(e.objects)), stats.Bytes(math.Round(min(e.bytes, maxBytes)))}
}

func (a *Analysis) countSites() {
	type key struct {
		site SiteID
		typ  TypeID
	}
	var sums []estimate
	rowOf := map[key]int{}
	a.job.begin("counting sites", int(a.Len()))
	for n := range a.Len() {
		a.job.tick()
		k := key{a.SiteOf(n), a.TypeOf(n)}
		if k.site == 0 || !a.reaches(n) {
			continue
		}
		row, ok := rowOf[k]
		if !ok {
			row = len(sums)
			rowOf[k], sums = row, append(sums, estimate{})
			a.BySite = append(a.BySite, a.siteRow(k.site, k.typ))
		}
		sums[row].add(a.Graph, n)
		a.BySite[row].tracked.Add(a.count(n))
	}
	for row, sum := range sums {
		a.BySite[row].Count = sum.count()
	}
	slices.SortStableFunc(a.BySite, func(x, y SiteRow) int {
		return cmp.Or(cmp.Compare(y.Bytes, x.Bytes), cmp.Compare(x.Location, y.Location), cmp.Compare(x.Type, y.Type))
	})
}

func (a *Analysis) siteRow(id SiteID, t TypeID) SiteRow {
	site := a.Sites[id]
	a.job.charge(stats.Bytes(256 + 40*len(site.Stack)))
	stack := make([]Frame, len(site.Stack))
	for i, f := range site.Stack {
		stack[i] = Frame{Printable(f.Function), Printable(f.File), f.Line}
	}
	return SiteRow{Location: Printable(site.Location()), Type: Printable(a.Types[t].Name), Stack: stack}
}
