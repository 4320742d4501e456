package lua

import "slices"

// plain is the content of a table that no state has adopted.
type plain struct {
	list    []LValue // the keys from 1 up; nil for one that is absent, but never at the end
	entries []entry  // the others, in the order of their arrival
	index   *entryIndex
	removed int32 // entries that have no value
	topKey  int32 // the highest among them that could be the list's

	hasNumberEntry bool
	isShared       bool // its entries are a stock's, and have no index
}

// entry has a name, unless it has a key. One whose value is nil keeps its place for a traversal.
type entry struct {
	name       string
	key, value LValue
}

// entryIndex finds the entries of a table that has more than can be scanned.
type entryIndex struct {
	names map[string]int32
	keys  map[LValue]int32
}

const (
	mostScanned = 12
	longestGap  = 1 << 10 // that a list grows over for one key
)

func (e *entry) luaKey() LValue {
	if e.key == nil {
		return LString(e.name)
	}
	return e.key
}

func listIndex(key LValue) (int, bool) {
	n, isNumber := key.(LNumber)
	return int(n), isNumber && n >= 1 && n < MaxArrayIndex && LNumber(int(n)) == n
}

func (p *plain) findName(name string) int {
	if p.index != nil {
		return int(p.index.names[name]) - 1
	}
	for i := range p.entries {
		if e := &p.entries[i]; e.name == name && e.key == nil {
			return i
		}
	}
	return -1
}

func (p *plain) find(key LValue) int {
	if name, ok := key.(LString); ok {
		return p.findName(string(name))
	} else if p.index != nil {
		return int(p.index.keys[key]) - 1
	}
	return slices.IndexFunc(p.entries, func(e entry) bool { return e.key == key && key != nil })
}

func (p *plain) valueAt(i int) LValue {
	if i < 0 {
		return LNil
	}
	return orNil(p.entries[i].value)
}

func (p *plain) getInt(n int) LValue {
	if uint(n-1) < uint(len(p.list)) && p.list[n-1] != nil {
		return p.list[n-1]
	} else if !p.hasNumberEntry {
		return LNil
	}
	return p.valueAt(p.find(LNumber(n)))
}

func (p *plain) get(key LValue) LValue {
	if n, ok := listIndex(key); ok {
		return p.getInt(n)
	}
	return p.valueAt(p.find(key))
}

// stored gives what a table keeps for a value.
func stored(v LValue) LValue {
	if isNil(v) {
		return nil
	}
	return v
}

// setInt takes a key of the list's range, and a stored value, as the setters below do.
func (p *plain) setInt(n int, v LValue) {
	switch gap := n - len(p.list); {
	case gap <= 0:
		p.list[n-1] = v
		p.trim()
	case gap == 1 && v != nil && p.topKey == 0:
		p.list = append(p.list, v)
	case v == nil || gap > longestGap || p.topKey > 0:
		if p.setKey(LNumber(n), v) && v != nil {
			p.gatherItems()
		}
	default:
		p.list = append(append(p.list, make([]LValue, gap-1)...), v)
	}
}

// gatherItems moves to the list the entries that could be its items, if they could fill a quarter of the
// new slots. So a traversal takes a sequence in order, however it was filled.
func (p *plain) gatherItems() {
	if gap := int(p.topKey) - len(p.list); p.topKey == 0 || gap > max(longestGap, 4*len(p.entries)) {
		return
	}
	p.list, p.topKey = append(p.list, make([]LValue, max(int(p.topKey)-len(p.list), 0))...), 0
	for i, e := range p.entries {
		if n, ok := listIndex(e.key); ok && e.value != nil {
			p.list[n-1] = e.value
			p.setAt(i, nil)
		}
	}
}

func (p *plain) trim() {
	for n := len(p.list); n > 0 && p.list[n-1] == nil; n-- {
		p.list = p.list[:n-1]
	}
}

func (p *plain) setName(name string, v LValue) (isNew bool) {
	return p.setEntry(p.findName(name), entry{name: name, value: v})
}

// setKey takes any key but a string.
func (p *plain) setKey(key, v LValue) (isNew bool) {
	return p.setEntry(p.find(key), entry{key: key, value: v})
}

func (p *plain) setEntry(i int, e entry) (isNew bool) {
	if p.isShared {
		p.entries, p.isShared = slices.Clone(p.entries), false
	}
	if i >= 0 {
		p.setAt(i, e.value)
	} else if e.value != nil {
		p.add(e)
	}
	return i < 0
}

func (p *plain) setAt(i int, v LValue) {
	e := &p.entries[i]
	if e.value == nil && v != nil {
		p.removed--
	} else if e.value != nil && v == nil {
		p.removed++
	}
	if e.value = v; e.key != nil {
		p.followTopKey(e)
	}
}

// followTopKey comes after a change to an entry.
func (p *plain) followTopKey(e *entry) {
	n, ok := listIndex(e.key)
	if ok && e.value != nil {
		p.topKey = max(p.topKey, int32(n))
	} else if ok && n == int(p.topKey) {
		p.topKey = p.findTopKey(n)
	}
}

// findTopKey takes time for the gap below a key that has gone, or for all entries if they are fewer.
func (p *plain) findTopKey(gone int) (top int32) {
	for n := gone - 1; n > max(gone-len(p.entries), len(p.list)); n-- {
		if !isNil(p.getInt(n)) {
			return int32(n)
		}
	}
	for _, e := range p.entries {
		if n, ok := listIndex(e.key); ok && e.value != nil {
			top = max(top, int32(n))
		}
	}
	return top
}

func (p *plain) add(e entry) {
	if p.entries == nil {
		p.entries = make([]entry, 0, 4)
	} else if int(p.removed) > max(len(p.entries)/2, mostScanned) {
		// A new array, so that a ForEach under way can go on over the old one.
		p.entries = slices.DeleteFunc(slices.Clone(p.entries), func(e entry) bool { return e.value == nil })
		p.index, p.removed = nil, 0
	}
	if _, ok := e.key.(LNumber); ok {
		p.hasNumberEntry = true
		p.followTopKey(&e)
	}
	if p.entries = append(p.entries, e); p.index != nil {
		p.index.add(&e, len(p.entries))
	} else if len(p.entries) > mostScanned {
		p.makeIndex()
	}
}

func (p *plain) makeIndex() {
	p.index = &entryIndex{names: make(map[string]int32, cap(p.entries))}
	for i := range p.entries {
		p.index.add(&p.entries[i], i+1)
	}
}

func (x *entryIndex) add(e *entry, number int) {
	if e.key == nil {
		x.names[e.name] = int32(number)
		return
	} else if x.keys == nil {
		x.keys = map[LValue]int32{}
	}
	x.keys[e.key] = int32(number)
}

// length gives the last item's key.
func (p *plain) length() int { return max(len(p.list), int(p.topKey)) }

// next gives the pair after key, and nils at the end or for a key that the table has never had.
func (p *plain) next(key LValue) (LValue, LValue) {
	item, entry := 0, 0
	if !isNil(key) {
		n, isItem := listIndex(key)
		if i := p.find(key); i >= 0 && (!isItem || n > len(p.list)) {
			item, entry = len(p.list), i+1
		} else if item = n; !isItem {
			return LNil, LNil
		}
	}
	for ; item < len(p.list); item++ {
		if v := p.list[item]; v != nil {
			return integer(int64(item + 1)), v
		}
	}
	for ; entry < len(p.entries); entry++ {
		if e := &p.entries[entry]; e.value != nil {
			return e.luaKey(), e.value
		}
	}
	return LNil, LNil
}
