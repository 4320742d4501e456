// Package argo runs Argo CD's Lua scripts, which were written for gopher-lua, on it and on Tenure.
//
// They are the folder resource_customizations of github.com/argoproj/argo-cd at v3.5.1.
package argo

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Variable is the environment variable that names the folder.
const Variable = "ARGO_CHECKS"

// Object is a Kubernetes object, as encoding/json would decode it but with integers as int.
type Object = map[string]any

// Script is a Lua file.
type Script struct{ Path, Source string }

// Health is what a health check returns.
type Health struct {
	Status  string `yaml:"status" lua:"status"`
	Message string `yaml:"message" lua:"message"`
}

// Check is one expected result of a health check.
type Check struct {
	Name   string
	Script Script
	Object Object
	Want   Health
}

// Action is an input for a script that lists or performs the actions on an object.
type Action struct {
	Name       string
	Script     Script
	Object     Object
	Parameters map[string]any
}

// input names an object's file, beside the test.
type input struct {
	Path      string `yaml:"inputPath"`
	LowerPath string `yaml:"inputpath"`
}

func (in input) within(dir string) string { return path.Join(dir, cmp.Or(in.Path, in.LowerPath)) }

// Checks reads every health check under root.
func Checks(root string) (checks []Check, err error) {
	files := os.DirFS(root)
	type tests struct {
		Tests []struct {
			input `yaml:",inline"`
			Want  Health `yaml:"healthStatus"`
		}
	}
	err = eachTestFile(files, "health_test.yaml", func(dir string, file tests) error {
		for _, test := range file.Tests {
			object, err := readYAML[Object](files, test.within(dir))
			if err != nil {
				return err
			}
			script, err := readScript(files, path.Join(folderOf(object), "health.lua"))
			if err != nil {
				if script, err = readScript(files, path.Join(dir, "health.lua")); err != nil {
					return err
				}
			}
			checks = append(checks, Check{test.within(dir), script, object, test.Want})
		}
		return nil
	})
	return checks, err
}

// Actions reads the inputs of every action's and discovery script's test under root.
func Actions(root string) (actions []Action, err error) {
	files := os.DirFS(root)
	type test struct {
		input      `yaml:",inline"`
		Action     string
		Parameters map[string]any
	}
	type tests struct {
		Discovery []test `yaml:"discoveryTests"`
		Actions   []test `yaml:"actionTests"`
	}
	err = eachTestFile(files, "action_test.yaml", func(dir string, file tests) error {
		for _, test := range append(file.Discovery, file.Actions...) {
			object, err := readYAML[Object](files, test.within(dir))
			if err != nil {
				return err
			}
			name := "discovery.lua"
			if test.Action != "" {
				name = path.Join(test.Action, "action.lua")
			}
			script, err := readScript(files, path.Join(dir, name))
			if err != nil {
				return err
			}
			actions = append(actions, Action{test.within(dir), script, object, test.Parameters})
		}
		return nil
	})
	return actions, err
}

func folderOf(object Object) string {
	group, _, _ := strings.Cut(fmt.Sprint(object["apiVersion"]), "/")
	return path.Join(group, fmt.Sprint(object["kind"]))
}

func eachTestFile[T any](files fs.FS, name string, visit func(dir string, file T) error) error {
	return fs.WalkDir(files, ".", func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Name() != name {
			return err
		}
		tests, err := readYAML[T](files, file)
		if err != nil {
			return err
		}
		return visit(path.Dir(file), tests)
	})
}

func readScript(files fs.FS, name string) (Script, error) {
	source, err := fs.ReadFile(files, name)
	return Script{name, string(source)}, err
}

// readYAML decodes a file's first document.
func readYAML[T any](files fs.FS, name string) (v T, err error) {
	text, err := fs.ReadFile(files, name)
	if err != nil {
		return v, err
	}
	var document yaml.Node
	if err = yaml.NewDecoder(bytes.NewReader(text)).Decode(&document); err == nil {
		readAsKubernetes(&document)
		err = document.Decode(&v)
	}
	if err != nil {
		return v, fmt.Errorf("%s: %w", name, err)
	}
	return v, nil
}

// readAsKubernetes makes strings of timestamps and of keys, and lets the last of two equal keys win.
func readAsKubernetes(n *yaml.Node) {
	if n.Tag == "!!timestamp" {
		n.Tag = "!!str"
	}
	if n.Kind == yaml.MappingNode {
		var entries []*yaml.Node
		places := map[string]int{}
		for i := 0; i < len(n.Content); i += 2 {
			key, value := n.Content[i], n.Content[i+1]
			if key.Tag != "!!merge" {
				key.Tag = "!!str"
			}
			if at, seen := places[key.Value]; seen {
				entries[at+1] = value
			} else {
				places[key.Value], entries = len(entries), append(entries, key, value)
			}
		}
		n.Content = entries
	}
	for _, child := range n.Content {
		readAsKubernetes(child)
	}
}
