package profile_test

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/tenure/tenure/lua"
	"github.com/tenure/tenure/profile"
	"github.com/tenure/tenure/trace"
)

func objectLines(lines *[]string) trace.SinkFunc {
	return func(r trace.Record) error {
		if kind := r.Kind(); kind == trace.KindObject || kind == trace.KindReferences {
			*lines = append(*lines, fmt.Sprintf("%+v", r))
		}
		return nil
	}
}

// A file gets most objects through stencils, and a sink gets each one named in full.
func TestStencilsWriteWhatNamingInFullWould(t *testing.T) {
	state := newState(t, lua.Options{})
	var file bytes.Buffer
	p := must(profile.Start(state.Heap(), profile.Options{Trace: &file}))
	must(state.RunString(t.Context(), "app.lua", `
		math.randomseed(1)
		kept = {}
		local function any(t)
			return ({t, kept[math.random(#kept + 1)], "s" .. math.random(99), 1 << 60, 7, print})[math.random(6)]
		end
		local makers = {
			function(t) t.a, t.b = any(t), any(t) end,
			function(t) t.b, t.a = any(t), any(t) end,
			function(t) t.a, t.b, t.c, t.d, t[("long"):rep(10)], t[1] = any(t), any(t), any(t), any(t), any(t), any(t) end,
			function(t) t.a, t.b, t.c, t.d, t.e, t[1] = any(t), any(t), any(t), any(t), any(t), any(t) end,
			function(t) for i = 1, math.random(40) do t[i] = any(t) end end,
			function(t) setmetatable(t, math.random(2) == 1 and t or kept[1]) end,
			function(t) t.f = function() return t end end,
		}
		for i = 1, 20000 do
			local t = {}
			makers[math.random(#makers)](t)
			kept[i] = t
		end`))
	var inFile, inFull []string
	check(p.Snapshot(""))
	check(p.Dump(objectLines(&inFull)))
	check(p.Stop())
	for reader := must(trace.NewReader(&file)); ; {
		r, err := reader.Next()
		if err != nil {
			break
		}
		check(objectLines(&inFile)(r))
	}
	if len(inFull) < 20000 || len(inFile) != len(inFull) {
		t.Fatalf("%d records in the file, and %d in full", len(inFile), len(inFull))
	}
	for i := range inFull {
		if inFile[i] != inFull[i] {
			t.Fatalf("the file has\n%s\nin place of\n%s", inFile[i], inFull[i])
		}
	}
}

// The script works each stack out afresh, through the debug library.
func TestStampedFramesGiveTheStackThatAWalkWould(t *testing.T) {
	var out strings.Builder
	state := newState(t, lua.Options{Stdout: &out})
	p := must(profile.Start(state.Heap(), profile.Options{Exact: true}))
	must(state.RunString(t.Context(), "app.lua", `
		math.randomseed(2)
		local resumers, wander = {}
		local function note()
			local lines = {}
			for i = #resumers + 1, 1, -1 do
				local co = resumers[i] or coroutine.running()
				for level = resumers[i] and 0 or 2, math.huge do
					local info = debug.getinfo(co, level, "l")
					if not info then break end
					if info.currentline > 0 and #lines < 32 then lines[#lines + 1] = info.currentline end
				end
			end
			print(table.concat(lines, " "))
		end
		local function resume(co, n)
			resumers[#resumers + 1] = coroutine.running()
			coroutine.resume(co, n)
			resumers[#resumers] = nil
		end
		local shared = coroutine.create(function() while true do local _ = 1 << 62 | #resumers, note(), coroutine.yield() end end)
		local function variadic(n, ...) wander(n) return ... end
		function wander(n)
			if math.random(2) == 1 then local _ = 1 << 62 | n, note() end
			local way = n > 0 and math.random(9)
			if way == 1 then return wander(n - 1) end
			if way == 2 then pcall(function() wander(n - 1) error() end) end
			if way == 3 then resume(coroutine.create(wander), n - 1) end
			if way == 4 then variadic(n - 1, 1, 2) end
			if way == 5 then resume(shared) wander(n - 1) end
			if way == 6 then table.sort({1, 2}, function() wander(n - 1) end) end
			if way == 7 then wander(n // 4) wander(n - 1) end
			if way and way > 7 then wander(n - 1) end
			if math.random(3) == 1 then local _ = 1 << 62 | n, note() end
		end
		for n = 1, 40 do wander(n) end`))
	got, want := map[string]int64{}, map[string]int64{}
	for line := range strings.Lines(out.String()) {
		want[strings.TrimSpace(line)]++
	}
	for _, site := range p.Sites() {
		var lines []string
		for _, f := range site.Frames {
			lines = append(lines, fmt.Sprint(f.Line))
		}
		if site.Type == "integer" && len(lines) > 0 && slices.Contains([]string{"21", "24", "34"}, lines[0]) {
			got[strings.Join(lines, " ")] += site.AllocatedObjects
		}
	}
	if len(want) < 1000 || !maps.Equal(got, want) {
		t.Errorf("%d stacks, which differ from the %d that the script saw", len(got), len(want))
	}
}
