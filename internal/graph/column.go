package graph

const (
	pageShift = 11
	pageWords = 1 << pageShift
	pageBytes = 4*pageWords + 32 // with its places in a column and in the free list, which grow by doubling
)

type page [pageWords]uint32

// column is an array of 32-bit words, in pages. It grows without copying, and a released column's
// pages serve the next one, so that the peak of memory does not depend on when Go collects.
type column struct {
	job   *job
	pages []*page
	len   uint32
}

// column gives n zeroes.
func (j *job) column(n uint32) column {
	c := column{job: j, len: n, pages: make([]*page, (uint64(n)+pageWords-1)/pageWords)}
	for i := range c.pages {
		c.pages[i] = j.newPage()
	}
	return c
}

func (c *column) at(i uint32) uint32 { return c.pages[i>>pageShift][i%pageWords] }

func (c *column) set(i, v uint32) { c.pages[i>>pageShift][i%pageWords] = v }

func (c *column) push(v uint32) {
	if int(c.len>>pageShift) == len(c.pages) {
		c.pages = append(c.pages, c.job.newPage())
	}
	c.set(c.len, v)
	c.len++
}

func (c *column) pop() uint32 {
	c.len--
	return c.at(c.len)
}

func (j *job) release(columns ...*column) {
	for _, c := range columns {
		for _, p := range c.pages {
			if p != nil {
				j.free = append(j.free, p)
			}
		}
		c.pages, c.len = nil, 0
	}
}

// sparse is an endless column that has pages only where it is not zero.
type sparse struct{ words column }

func (j *job) sparse() sparse { return sparse{column{job: j}} }

func (s *sparse) has(i uint32) bool {
	return int(i>>pageShift) < len(s.words.pages) && s.words.pages[i>>pageShift] != nil
}

func (s *sparse) at(i uint32) uint32 {
	if !s.has(i) {
		return 0
	}
	return s.words.at(i)
}

func (s *sparse) set(i, v uint32) {
	if !s.has(i) {
		if v == 0 {
			return
		}
		for len(s.words.pages) <= int(i>>pageShift) {
			s.words.pages = append(s.words.pages, nil)
		}
		s.words.pages[i>>pageShift] = s.words.job.newPage()
	}
	s.words.set(i, v)
}

// wide is a column of 64-bit numbers that costs 32 bits for each where they are small.
type wide struct {
	low  column
	high sparse
}

func (j *job) wide(n uint32) wide { return wide{j.column(n), j.sparse()} }

func (w *wide) at(i uint32) uint64 { return uint64(w.high.at(i))<<32 | uint64(w.low.at(i)) }

func (w *wide) set(i uint32, v uint64) {
	w.low.set(i, uint32(v))
	w.high.set(i, uint32(v>>32))
}

func (w *wide) push(v uint64) {
	if v>>32 != 0 {
		w.high.set(w.low.len, uint32(v>>32))
	}
	w.low.push(uint32(v))
}

// set is a set of nodes.
type set struct{ words column }

func (j *job) set(nodes uint32) set { return set{j.column(nodes/32 + 1)} }

func (s *set) has(n Node) bool { return s.words.at(n/32)>>(n%32)&1 != 0 }

func (s *set) add(n Node) { s.words.set(n/32, s.words.at(n/32)|1<<(n%32)) }
