package lua_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/lua"
	"github.com/tenure/tenure/stats"
)

func saved(s *lua.State) *bytes.Buffer {
	var file bytes.Buffer
	check(s.Save(background, &file))
	return &file
}

func restored(t *testing.T, file io.Reader, options lua.Options) *lua.State {
	s := must(lua.Restore(background, file, options))
	t.Cleanup(func() { check(errors.Join(s.Heap().Verify(), s.Close(background))) })
	return s
}

func withNames(names map[string]any) lua.Options {
	options := small
	options.Names = names
	return options
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

type savedNote struct{ text string }

func noteClass() *lua.Class[*savedNote] {
	return &lua.Class[*savedNote]{
		Name:    "Note",
		Methods: map[string]lua.Func{"upper": lua.Wrap(func(n *savedNote) string { return strings.ToUpper(n.text) })},
		Fields: map[string]lua.Field{"text": {
			Get: lua.Wrap(func(n *savedNote) string { return n.text }), Set: lua.Wrap(func(n *savedNote, text string) { n.text = text }),
		}},
		Size:    func(n *savedNote) stats.Bytes { return stats.Bytes(len(n.text)) * tenure.KiB },
		Clone:   func(n *savedNote) (*savedNote, error) { return &savedNote{n.text}, nil },
		Save:    func(n *savedNote) ([]byte, error) { return []byte(n.text), nil },
		Restore: func(_ context.Context, data []byte) (*savedNote, error) { return &savedNote{string(data)}, nil },
	}
}

func TestGoFunctionsAreBoundAgainByName(t *testing.T) {
	namesFor := func(process string) map[string]any {
		var next lua.Func = func(c lua.Call) error { return c.Return(lua.String(process + " goes on")) }
		return map[string]any{
			"typed":  func(n int) string { return fmt.Sprint(process, n) },
			"loader": lua.Func(func(c lua.Call) error { return c.Return(lua.String(process + " loads")) }),
			"waits":  lua.Func(func(c lua.Call) error { return c.YieldThen(next) }),
			"next":   next,
		}
	}
	names := namesFor("old")
	s := newState(t, withNames(names))
	check(errors.Join(s.SetGlobal("api", map[string]any{"typed": names["typed"]}), s.Preload("module", names["loader"].(lua.Func))))
	check(s.SetGlobal("waits", must(s.NewFunction(names["waits"].(lua.Func)))))
	check(fail(s, `alias, co = api.typed, coroutine.wrap(waits) co()`))
	expect(t, restored(t, saved(s), withNames(namesFor("new"))), `return alias(1), alias == api.typed, co(), (require "module")`, "new1 true new goes on new loads")

	_, err := lua.Restore(background, saved(s), withNames(map[string]any{"typed": noteClass()}))
	expectError(t, err, lua.ErrNotRestorable)
	expectMessage(t, err, "Options.Names has no function")
}

func TestUserdataAreBoundAgainByTheirClassesName(t *testing.T) {
	before, after := noteClass(), noteClass()
	s := newState(t, withNames(map[string]any{"note": before}))
	check(s.SetGlobal("a", must(before.New(s, &savedNote{"hello"}))))
	check(fail(s, `b, upper, getmetatable(a).__call = a, a.upper, function() return "called" end`))
	again := restored(t, saved(s), withNames(map[string]any{"note": after}))
	check(again.SetGlobal("fresh", must(after.New(again, &savedNote{"new"}))))
	expect(t, again, `a.text = "changed" return b.text, upper(a), upper(fresh), fresh(), a == b, a == fresh`, "changed CHANGED NEW called true false")

	after = noteClass()
	after.Restore = func(context.Context, []byte) (*savedNote, error) { return nil, fs.ErrNotExist }
	expectError(t, second(lua.Restore(background, saved(s), withNames(map[string]any{"note": after}))), fs.ErrNotExist)
	after.Restore = func(context.Context, []byte) (*savedNote, error) { return &savedNote{strings.Repeat("x", 5000)}, nil }
	expectError(t, second(lua.Restore(background, saved(s), withNames(map[string]any{"note": after}))), lua.ErrOutOfMemory)
	expectMessage(t, second(lua.Restore(background, saved(s), small)), `Options.Names has no class "note"`)
}

func TestNamesTakesOnlyFunctionsAndClasses(t *testing.T) {
	for _, v := range []any{nil, 1, lua.Func(nil), (*lua.Class[int])(nil)} {
		expectError(t, second(lua.New(withNames(map[string]any{"name": v}))), lua.ErrWrongType)
	}
}

func TestWhatCannotBeSavedFailsWithItsPath(t *testing.T) {
	unnamed, hookless, failing := noteClass(), &lua.Class[int]{Name: "Hookless"}, noteClass()
	failing.Save = func(*savedNote) ([]byte, error) { panic("no") }
	options := withNames(map[string]any{"hookless": hookless, "failing": failing})
	options.Grants = lua.GrantFiles
	for source, want := range map[string]string{
		`jobs = {1, {["a b"] = io.tmpfile()}}`:                                              `an open file, at _G.jobs[2]["a b"]`,
		`local log = io.tmpfile() function string.log() return log end`:                     `an open file, at string.log > upvalue log`,
		`t = setmetatable({}, {[io.tmpfile()] = 1})`:                                        `at _G.t > metatable > a key`,
		`co = coroutine.wrap(function() local f = io.tmpfile() coroutine.yield() end) co()`: `at _G.co > upvalue 1 > local f (test:1)`,
		`list = io.tmpfile() for i = 1, 10000 do list = {list} end`:                         `[1][1] ... [1][1]`,
		`setmetatable({io.tmpfile()}, {__gc = type})`:                                       `at an object that waits for its finalizer[1]`,
		`return io.tmpfile()`: `an open file, at the kept value "result"`,
		`f = ...`:             `a Go function that is not a value in Options.Names (strings.ToUpper), at _G.f`,
		`_, u = ...`:          `a userdata of class Note, which Options.Names lacks, at _G.u`,
		`_, _, u = ...`:       `a userdata of class Hookless, which has no Save and Restore, at _G.u`,
		`_, _, _, u = ...`:    `a userdata of class Note: panic: no, at _G.u`,

		"co = coroutine.wrap(function()\nfor _ in coroutine.yield, io.tmpfile() do\nend end) co()": `upvalue 1 > a for loop (test:2)`,
		"co = coroutine.wrap(function()\nlocal f = io.tmpfile()\ncoroutine.yield() end) co()":      `upvalue 1 > local f (test:2)`,
	} {
		s := newState(t, options)
		results := must(s.RunString(background, "test", "local _ "+source,
			must(s.ValueOf(strings.ToUpper)), must(unnamed.New(s, &savedNote{})), must(hookless.New(s, 1)), must(failing.New(s, &savedNote{}))))
		for _, v := range results {
			must(s.Keep(v, "result"))
		}
		steps, err := s.Steps(), s.Save(background, io.Discard)
		expectError(t, err, lua.ErrNotSaveable)
		if expectMessage(t, err, want); s.Steps() != steps {
			t.Error("the save has taken steps")
		}
		expect(t, s, "return 1", "1")
	}
}

func TestGarbageDoesNotFailASave(t *testing.T) {
	options, path := small, filepath.Join(t.TempDir(), "dropped")
	options.Grants = lua.GrantFiles
	s := newState(t, options)
	check(s.Scope(func() error {
		return second(s.RunString(background, "test", `
			local path, unnamed = ...
			collectgarbage("stop")
			io.open(path, "w"):write("text")
			cache, removed = setmetatable({unnamed}, {__mode = "v"}), {[unnamed] = 1}
			removed[unnamed] = nil`, lua.String(path), must(s.ValueOf(strings.ToUpper))))
	}))
	expect(t, restored(t, saved(s), options), `return next(cache), next(removed)`, "nil nil")
	if check(s.Close(background)); string(must(os.ReadFile(path))) != "text" {
		t.Error("the file that was dropped has not been closed")
	}
}

func TestFinalizersThatAreDueRunAfterARestore(t *testing.T) {
	s := newState(t, small)
	check(fail(s, `order = {} for i = 1, 3 do setmetatable({}, {__gc = function() order[#order + 1] = i end}) end`))
	check(s.Heap().Collect(2))
	again := restored(t, saved(s), small)
	if n := must(must(again.Global("order")).Len()); n != 0 {
		t.Errorf("%d have run already", n)
	}
	expect(t, again, `return table.concat(order)`, "321")
}

func TestKeptValuesAndTasksComeBackInOrder(t *testing.T) {
	s := newState(t, small)
	released := must(s.Keep(lua.Int(0), "twice"))
	must(s.Keep(eval(s, "{1}"), "twice"))
	check(s.Release(released))
	must(s.Keep(lua.Int(2), "twice"))
	for i := range 3 {
		must(s.Start(eval(s, "tostring"), lua.Int(int64(i))))
	}
	again := restored(t, saved(s), small)
	got := fmt.Sprint(must(again.Resolve(must(again.Kept("twice")))), again.Steps() == s.Steps())
	for _, k := range must(again.AllKept())["twice"] {
		got += " " + must(again.Resolve(k)).String()
	}
	for _, task := range must(again.Tasks()) {
		results, _, _ := task.Run(background, 0)
		got += fmt.Sprint(results)
	}
	if got != "table true table 2[0][1][2]" {
		t.Error(got)
	}
	expectError(t, second(again.Kept("other")), lua.ErrReleased)
}

func TestATemplateIsSavedAsItsClonesStart(t *testing.T) {
	notes := noteClass()
	options := withNames(map[string]any{"note": notes})
	options.Compat = true
	s := newState(t, options)
	check(s.SetGlobal("note", must(notes.New(s, &savedNote{"a"}))))
	must(s.Keep(eval(s, "function() math.randomseed(1) return note.text, _VERSION end"), "handler"))
	template := must(s.Template())
	check(fail(s, `note.text = "b"`))
	var file bytes.Buffer
	check(template.Save(background, &file))

	options.Compat = false
	clone := must(must(restored(t, &file, options).Template()).New(lua.CloneOptions{}))
	if got := fmt.Sprint(clone.Call(background, must(clone.Resolve(must(clone.Kept("handler")))))); got != "[a Lua 5.1] <nil>" {
		t.Error(got)
	}
	check(clone.Close(background))
	expectError(t, new(lua.Template).Save(background, &file), lua.ErrWrongType)
}

func TestAStateCannotBeRestoredIntoCompatMode(t *testing.T) {
	var file bytes.Buffer
	check(newState(t, lua.Options{}).Save(background, &file))
	expectError(t, second(lua.Restore(background, &file, lua.Options{Compat: true})), lua.ErrNotRestorable)
}

const severalBlocks = `
	list, keyed, weak, text = {}, {}, setmetatable({}, {__mode = "k"}), ("0123456789"):rep(15000)
	for i = 1, 4000 do list[i] = {i, "item " .. i} keyed[list[i]], weak[list[i]] = i + 0.5, {} end
	local function deep(n, ...) if n == 0 then return coroutine.yield() end return n + deep(n - 1, list[n], ...) end
	co = coroutine.wrap(deep) co(200)`

func TestASaveOutlastsCollectionsWhileItWrites(t *testing.T) {
	s := newState(t, small)
	check(fail(s, severalBlocks))
	var file bytes.Buffer
	want, writes := saved(s).Bytes(), 0
	check(s.Save(background, writerFunc(func(p []byte) (int, error) {
		writes++
		check(s.Heap().Run(stats.OpCompact))
		expectError(t, second(s.Global("list")), lua.ErrBusy)
		return file.Write(p)
	})))
	if !bytes.Equal(file.Bytes(), want) || writes < 4 {
		t.Errorf("%d writes give another file", writes)
	}
	options := small
	options.Heap.StressEvery = 1009
	expect(t, restored(t, &file, options), `
		collectgarbage()
		for i, item in ipairs(list) do assert(item[2] == "item " .. i and keyed[item] == i + 0.5 and weak[item]) end
		return #list, text == ("0123456789"):rep(15000), co(0)`, "4000 true 20100")
}

func TestAWritersErrorAndAContextEndASave(t *testing.T) {
	s := newState(t, small)
	check(fail(s, severalBlocks))
	expectError(t, s.Save(background, writerFunc(func([]byte) (int, error) { return 0, fs.ErrPermission })), fs.ErrPermission)
	expectError(t, s.Save(background, writerFunc(func([]byte) (int, error) { return 1, nil })), io.ErrShortWrite)
	expectMessage(t, s.Save(background, writerFunc(func([]byte) (int, error) { panic("in the writer") })), "in the writer")
	ctx, cancel := context.WithCancel(background)
	err := s.Save(ctx, writerFunc(func(p []byte) (int, error) { cancel(); return len(p), nil }))
	if _, ok := errors.AsType[*lua.ContextError](err); !ok {
		t.Error(err)
	}
	expectError(t, second(lua.Restore(ctx, saved(s), small)), context.Canceled)
	check(s.SetGlobal("save", func() error { return s.Save(background, io.Discard) }))
	expectError(t, fail(s, "save()"), lua.ErrBusy)
}

func TestAStateOfOverHalfItsLimitIsRestoredUnderIt(t *testing.T) {
	for _, item := range []string{`t[i] = {i}`, `t["key" .. i] = i`, `t[i] = coroutine.create(print)`, `t[i] = assert(load("return " .. i))`} {
		options := small
		s := newState(t, options)
		check(fail(s, `
			t, i = {}, 0
			repeat
				while collectgarbage("count") < 2400 do i = i + 1 `+item+` end
				collectgarbage()
			until collectgarbage("count") > 2100`))
		file := saved(s).Bytes()
		restored(t, bytes.NewReader(file), options)
		options.Heap.Limit = 2 * tenure.MiB
		expectError(t, second(lua.Restore(background, bytes.NewReader(file), options)), lua.ErrOutOfMemory)
	}
}

func TestAStateThatHasMetItsLimitIsRestoredUnderIt(t *testing.T) {
	for _, item := range []string{
		`t = {t}`, `t["key" .. i] = {}`, `t[i] = assert(load("return " .. i))`,
		`local co = coroutine.wrap(function(_) coroutine.yield() end) co(t) t = co`,
	} {
		for _, limit := range []stats.Bytes{tenure.MiB, 3 * tenure.MiB / 2} {
			options := small
			options.Heap.Limit = limit
			s := newState(t, options)
			expect(t, s, `t = {} return (pcall(function() for i = 1, 1e9 do `+item+` end end))`, "false")
			if page := stats.Bytes(os.Getpagesize()); limit < 128*page { // its reserve is less than what pages round off
				options.Heap.Limit += 3 * page
			}
			check(restored(t, saved(s), options).Heap().Collect(2))
		}
	}
}

func TestRemovedKeysMayBeErasedWhileTheirTableIsWritten(t *testing.T) {
	s := newState(t, small)
	check(fail(s, `collectgarbage("stop") t = {} for i = 1, 16000 do t[i << 49] = i end for i = 2, 15999 do t[i << 49] = nil end`))
	var file bytes.Buffer
	check(s.Save(background, writerFunc(func(p []byte) (int, error) {
		check(s.Heap().Collect(2))
		return file.Write(p)
	})))
	expect(t, restored(t, &file, small), `return (select(2, next(t, 15000 << 49)))`, "16000")
}
