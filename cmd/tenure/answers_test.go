package main

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

// setting gives the words of a script's line "-- name: ...".
func setting(script []byte, name string) []string {
	if match := regexp.MustCompile(`(?m)^-- ` + name + `: (.*)`).FindSubmatch(script); match != nil {
		return strings.Fields(string(match[1]))
	}
	return nil
}

// Each answer is Lua 5.4.8's, or with --compat gopher-lua's.
func TestScriptsGiveTheReferenceAnswers(t *testing.T) {
	eachScript(t, "answers", func(t *testing.T, path string) {
		script, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		want, err := os.ReadFile(strings.TrimSuffix(path, ".lua") + ".out")
		if err != nil {
			t.Fatal(err)
		}
		command := tenureRun(append(setting(script, "flags"), path)...)
		command.Env = append(command.Env, setting(script, "env")...)
		expectOutput(t, command, string(want))
	})
}
