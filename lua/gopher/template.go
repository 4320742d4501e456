package lua

import (
	"errors"
	"math/bits"
	"strings"
	"sync"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/lua/internal/stdlib"
	"github.com/tenure/tenure/lua/internal/vm"
	"github.com/tenure/tenure/raw"
	"github.com/tenure/tenure/stats"
)

// template is what new states are copied from. Both images have every library built, so that opening one
// only makes it known. The handles are good in each copy.
type template struct {
	opened, bare image

	libraries [libraryCount]raw.Handle // for base, a table of its globals
	loaded    raw.Handle               // what the registry starts with
	files     raw.Handle               // what library io adds to it
	hosted    raw.Handle               // see hosted.go
	channels  raw.Handle               // their metatable
	// These stay at hand whatever scripts do to the libraries.
	typeFunction, resume raw.Handle
}

type image struct {
	*vm.Image
	stocks
}

func (t *template) image(isBare bool) *image {
	if isBare {
		return &t.bare
	}
	return &t.opened
}

// templates has one for each power of two, since a copy has its original's ceiling.
var templates struct {
	sync.Mutex
	byCeiling [64]*template
}

func templateFor(ceiling stats.Bytes) (_ *template, err error) {
	power := bits.Len64(uint64(max(ceiling, 16*tenure.MiB)) - 1)
	templates.Lock()
	defer templates.Unlock()
	if templates.byCeiling[power] == nil {
		templates.byCeiling[power], err = newTemplate(1 << power)
	}
	return templates.byCeiling[power], err
}

func newTemplate(ceiling stats.Bytes) (*template, error) {
	heap, err := tenure.New(tenure.Config{Ceiling: ceiling})
	if err != nil {
		return nil, err
	}
	defer func() { _ = heap.Close() }() // the images are whole without it
	s, err := vm.New(heap)
	if err != nil {
		return nil, err
	} else if err := s.Enter(); err != nil {
		return nil, err
	}
	defer s.Leave()
	stdlib.Install(s, new(stdlib.Env))
	t := new(template)
	failure := s.TryAsHost(nil, func() {
		t.build(s)
		t.bare = t.takeImage(s)
		for library := range libraryCount {
			t.open(s, library)
		}
		t.opened = t.takeImage(s)
	})
	if failure != nil {
		return nil, errors.Join(errors.New("the standard library cannot be built"), failure.Aborted)
	}
	return t, nil
}

func (t *template) takeImage(s *vm.State) image {
	taken, err := s.Image()
	if err != nil {
		s.Abort(err)
	}
	return image{taken, t.takeStock(s)}
}

func held(s *vm.State, h raw.Handle) vm.Value {
	v, _ := s.Thread().LoadHandle(h)
	return v
}

// build opens compat mode's libraries, makes them gopher-lua's, and puts them out of sight. May collect.
func (t *template) build(s *vm.State) {
	s.Gopher = true
	stdlib.Open(s, stdlib.Options{Grants: stdlib.GrantAll &^ stdlib.GrantBinaryChunks, Compat: true, IgnoreEnvironment: true})
	tables := s.Tables()
	keep := func(v vm.Value, name string) raw.Handle { return s.Thread().NewHandle(v, name) }
	t.loaded = keep(tables.RawGetField(s.Registry(), vm.LoadedKey), "loaded modules")
	tables.RawSetInt(s.Registry(), 1, vm.Nil)
	tables.RawSetInt(s.Registry(), 2, vm.Nil)
	for _, name := range [...]string{"utf8", "tenure", "warn", "rawlen"} {
		tables.RawSetField(s.Globals(), name, vm.Nil)
		tables.RawSetField(held(s, t.loaded), name, vm.Nil)
	}
	for library, name := range libraryNames {
		t.libraries[library] = keep(tables.RawGetField(s.Globals(), name), "library "+name)
		tables.RawSetField(s.Globals(), name, vm.Nil)
		tables.RawSetField(held(s, t.loaded), name, vm.Nil)
	}
	s.Thread().StoreHandle(t.libraries[baseLibrary], tables.NewDictionary(32))
	for key, _, i := tables.Traverse(s.Globals(), 0); key != vm.Nil; key, _, i = tables.Traverse(s.Globals(), i) {
		s.Push(key)
		tables.RawSet(held(s, t.libraries[baseLibrary]), key, tables.RawGet(s.Globals(), key))
		tables.RawSet(s.Globals(), s.Pop(), vm.Nil)
	}
	s.Thread().StoreHandle(t.libraries[channelLibrary], tables.New(0, 2))
	t.channels = keep(tables.New(0, 5), "channels")
	t.amend(s)
	s.Proxies().MakeVeil()

	field := func(of library, name string) raw.Handle {
		return keep(tables.RawGetField(held(s, t.libraries[of]), name), name)
	}
	t.typeFunction, t.resume = field(baseLibrary, "type"), field(coroutineLibrary, "resume")
	t.hosted = keep(tables.New(firstSeats, 1), "Go values")
	s.Push(tables.New(0, 1))
	s.Push(s.Strings().New("v"))
	tables.RawSetField(s.Get(s.Top()-1), "__mode", s.Pop())
	s.SetMetatable(held(s, t.hosted), s.Pop())
	s.SetMetatable(s.TypeString(vm.Nil), vm.Nil)
	t.files = keep(tables.NewDictionary(4), "what library io registers")
	for key, v, i := tables.Traverse(s.Registry(), 0); key != vm.Nil; key, v, i = tables.Traverse(s.Registry(), i) {
		if v != held(s, t.loaded) {
			s.Push(key)
			tables.RawSet(held(s, t.files), key, v)
			tables.RawSet(s.Registry(), s.Pop(), vm.Nil)
		}
	}
}

// beyondGopherLua is what a sandbox that was written for gopher-lua would not know to take away, and what a
// script might take for a sign of a later Lua.
var beyondGopherLua = [libraryCount]string{
	packageLibrary:   "searchers searchpath",
	tableLibrary:     "move pack unpack",
	stringLibrary:    "pack packsize unpack",
	mathLibrary:      "maxinteger mininteger tointeger type ult",
	debugLibrary:     "debug gethook getregistry getuservalue setcstacklimit sethook setuservalue upvalueid upvaluejoin",
	coroutineLibrary: "close isyieldable",
}

// amend adds, replaces and removes functions. May collect.
func (t *template) amend(s *vm.State) {
	tables := s.Tables()
	set := func(table raw.Handle, name string, native *vm.Native) {
		function := s.NewFunction(native, 0)
		tables.RawSetField(held(s, table), name, function)
	}
	s.Push(tables.RawGetField(held(s, t.libraries[baseLibrary]), "collectgarbage"))
	collect := s.NewFunction(collectNative, 1)
	tables.RawSetField(held(s, t.libraries[baseLibrary]), "collectgarbage", collect)
	set(t.libraries[baseLibrary], "require", requireNative)
	set(t.libraries[stringLibrary], "dump", dumpNative)
	set(t.libraries[osLibrary], "clock", clockNative)
	set(t.libraries[osLibrary], "setenv", setenvNative)
	set(t.libraries[channelLibrary], "make", makeChannelNative)
	set(t.libraries[channelLibrary], "select", selectNative)
	set(t.channels, "send", sendNative)
	set(t.channels, "receive", receiveNative)
	set(t.channels, "close", closeChannelNative)
	set(t.channels, "__tostring", describeChannelNative)
	tables.RawSetField(held(s, t.channels), "__index", held(s, t.channels))
	for library, names := range beyondGopherLua {
		for name := range strings.FieldsSeq(names) {
			tables.RawSetField(held(s, t.libraries[library]), name, vm.Nil)
		}
	}
	noPath := s.Strings().New("")
	tables.RawSetField(held(s, t.libraries[packageLibrary]), "cpath", noPath)
	for i, native := range [4]*vm.Native{preloadLoaderNative, fileLoaderNative} { // and none for C modules
		loader := vm.Nil
		if native != nil {
			loader = s.NewFunction(native, 0)
		}
		tables.RawSetInt(tables.RawGetField(held(s, t.libraries[packageLibrary]), "loaders"), int64(i+1), loader)
	}
	tables.RawSetField(s.Registry(), stdlib.PreloadKey, vm.Nil)
	tables.RawSetField(held(s, t.libraries[stringLibrary]), "__index", held(s, t.libraries[stringLibrary]))
	amendFiles(s)
}

// amendFiles puts the methods of files in their metatable, where modules add their own. May collect.
func amendFiles(s *vm.State) {
	tables := s.Tables()
	meta := func() vm.Value { return tables.RawGetField(s.Registry(), "FILE*") }
	methods := func() vm.Value { return tables.RawGetField(meta(), "__index") }
	for key, v, i := tables.Traverse(methods(), 0); key != vm.Nil; key, v, i = tables.Traverse(methods(), i) {
		tables.RawSetField(meta(), s.Excerpt(key), v)
	}
	tables.RawSetField(meta(), "__index", meta())
}
