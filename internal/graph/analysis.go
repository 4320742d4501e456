package graph

// Analysis is a graph with all that is known of it. Its names are safe to print: control characters
// are escaped. Apart from Compare, any number of goroutines may use it.
type Analysis struct {
	*Graph
	dominatorTree
	routes

	Reachable, Unreachable Count
	Loose                  Loose     // of Reachable
	ByType                 []TypeRow // by reachable bytes, largest first
	BySite                 []SiteRow // likewise
	Suspects               []Suspect // by retained bytes, largest first
}

// Analyse works within the context and the options that g was built with.
func Analyse(g *Graph) (_ *Analysis, err error) {
	defer Catch(&err)
	a := &Analysis{Graph: g}
	a.dominatorTree = newDominatorTree(g)
	a.routes = findRoutes(g)
	a.countTypes()
	a.countSites()
	a.Suspects = a.findSuspects(suspectShare, maxSuspects)
	return a, nil
}
