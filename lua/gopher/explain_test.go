package lua

import (
	"runtime"
	"strings"
	"testing"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/explain"
)

func TestAnExplanationNamesTheScriptsVariableWhileGoHoldsItToo(t *testing.T) {
	for leak, want := range map[string]string{
		"cache":            "global 'cache'",
		"config.deep.list": "global 'config.deep.list'",
		"shown":            "global 'shown'",
		"kept()":           "upvalue 'private'",
		"taken":            "the host's handle:",
	} {
		L := newState(t)
		cache, config, deep := L.NewTable(), L.NewTable(), L.NewTable()
		deep.RawSetString("list", L.NewTable())
		config.RawSetString("deep", deep)
		L.SetGlobal("cache", cache)
		L.SetGlobal("config", config)
		private := run(t, L, "local private = {} function kept() return private end shown, taken = {}, {}"+
			"for i = 1, 2000 do "+leak+"[i] = ('x'):rep(1000) end return private")
		held := []LValue{cache, config, private, L.GetGlobal("shown"), L.GetGlobal("taken"), L.GetGlobal("kept")}
		L.SetGlobal("taken", LNil)
		report, err := explain.Heap(t.Context(), L.Heap(), 16*tenure.MiB)
		if err != nil || !strings.Contains(report.String(), want) {
			t.Errorf("%s: got %v, %v", leak, report, err)
		}
		runtime.KeepAlive(held)
	}
}
