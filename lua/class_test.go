package lua_test

import (
	"testing"

	"github.com/tenure/tenure/lua"
)

var itemFields = map[string]lua.Field{
	"name": {Get: lua.Wrap(func(i *item) string { return i.Name })},
	"count": {
		Get: lua.Wrap(func(i *item) int64 { return i.Count }),
		Set: lua.Wrap(func(i *item, count uint8) { i.Count = int64(count) }),
	},
}

func TestAClassHasFieldsInClonesToo(t *testing.T) {
	class := &lua.Class[*item]{
		Name: "Item", Fields: itemFields, Methods: map[string]lua.Func{"clear": lua.Wrap(func(i *item) { i.Count = 0 })},
		Clone: func(i *item) (*item, error) { return new(*i), nil },
	}
	options := stressed
	options.Converters = []lua.Converter{class.Converter()}
	s, original := newState(t, options), &item{"a", 1}
	check(s.SetGlobal("i", original))
	clone := must(must(s.Template()).New(lua.CloneOptions{}))
	defer func() { check(clone.Close(background)) }()

	expect(t, clone, "i.count = i.count + 1 local n = i.count i:clear() return i.name, n, i.count, i.other, i[1]", "a 2 0 nil nil")
	if back := must(roundTrip(s, []*item{original, nil})); back[0] != original || back[1] != nil || original.Count != 1 {
		t.Errorf("got %v", back)
	}
	for source, want := range map[string]string{
		"i.name = 'b'":                        "test:1: field 'name' of Item is read-only",
		"i.cuont = 1":                         "test:1: Item has no field 'cuont'",
		"i.count = -1":                        "test:1: bad value for field 'count' of Item: -1 is out of range for uint8",
		"i.count = {}":                        "test:1: bad value for field 'count' of Item: number expected, got table",
		"i.count = 1.5":                       "test:1: bad value for field 'count' of Item: number has no integer representation",
		"getmetatable(i).__index({}, 'name')": "Item expected, got table",
		"getmetatable(i).__newindex({}, 'count', 1)": "Item expected, got table",
	} {
		expectMessage(t, fail(clone, source), want)
	}
}

func TestAClassIsAskedForWhatIsNoField(t *testing.T) {
	extra := map[string]string{}
	class := lua.Class[*item]{Fields: itemFields, Methods: map[string]lua.Func{
		"__index":    lua.Wrap(func(_ *item, key string) string { return extra[key] }),
		"__newindex": lua.Wrap(func(_ *item, key, value string) { extra[key] = value }),
	}}
	s := newState(t, stressed)
	check(s.SetGlobal("i", must(class.New(s, &item{}))))
	expect(t, s, "i.count, i.colour = 3, 'red' return i.count, i.colour", "3 red")
}

func TestABadFieldIsNamed(t *testing.T) {
	s := newState(t, small)
	expectMessage(t, second((&lua.Class[int]{Fields: map[string]lua.Field{"x": {}}}).New(s, 1)), "the field x of class int has no Get")
	twice := lua.Class[*item]{Fields: itemFields, Methods: map[string]lua.Func{"name": add}}
	expectMessage(t, second(twice.New(s, nil)), "name is both a field and a method")
}

func TestUserdataOfOnePointerAreEqual(t *testing.T) {
	s, p := newState(t, stressed), &point{1, 2}
	other := lua.Class[*point]{}
	slices := lua.Class[[]int]{}
	never := lua.Class[*point]{Methods: map[string]lua.Func{"__eq": lua.Wrap(func() bool { return false })}}
	check(s.SetGlobal("v", map[string]any{
		"a": p, "b": p, "twin": &point{1, 2}, "other": must(other.New(s, p)),
		"s": must(slices.New(s, nil)), "t": must(slices.New(s, nil)), "m": must(never.New(s, p)), "n": must(never.New(s, p)),
	}))
	expect(t, s, "return v.a == v.b, v.a == v.twin, v.a == v.other, v.a == io.stdout, v.s == v.t, v.m == v.n", "true false false false false false")
}
