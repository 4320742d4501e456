package lua_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tenure/tenure/lua"
)

var seeds = flag.Uint64("seeds", 4000, "how many random types each property of conversion is tried on")

// trial is a pointer to a random struct, so that encoding/json finds the methods of pointers.
type trial struct {
	generator
	state *lua.State
	x     reflect.Value
	text  []byte // what encoding/json writes
}

var errSkipped = errors.New("the trial shows nothing")

// holds tries a property on each seed. A trial that shows nothing must be the exception.
func holds(t *testing.T, property func(*trial) error) {
	moving, quick, skipped := newState(t, stressed), newState(t, small), uint64(0)
	for seed := range *seeds {
		c := &trial{generator: generator{Rand: rand.New(rand.NewPCG(seed, 0))}, state: quick}
		if seed%64 == 0 {
			c.state = moving
		}
		c.x = reflect.New(c.randomStruct(3))
		c.fill(c.x.Elem(), 4)
		c.text = must(json.Marshal(c.x.Interface()))
		if err := c.state.Scope(func() error { return property(c) }); errors.Is(err, errSkipped) {
			skipped++
		} else if err != nil {
			t.Fatalf("seed %d: %v\ntype %v\nJSON %s", seed, err, c.x.Type(), c.text)
		}
	}
	if skipped > *seeds/2 {
		t.Errorf("%d of %d trials were skipped", skipped, *seeds)
	}
}

func (c *trial) fresh() any { return reflect.New(c.x.Type().Elem()).Interface() }

// refusal allows only an error that names a number that Lua cannot hold, and where it is.
func (c *trial) refusal(err error) error {
	if c.hasWideNumber && errors.Is(err, lua.ErrWrongType) && strings.Contains(err.Error(), "does not fit in a Lua") {
		return hasPath(err)
	}
	return err
}

func hasPath(err error) error {
	if !strings.Contains(err.Error(), ", at [") {
		return fmt.Errorf("no path in: %w", err)
	}
	return nil
}

// agrees compares Decode with encoding/json's Unmarshal of the same data.
func (c *trial) agrees(v lua.Value, text []byte) error {
	got, want := c.fresh(), c.fresh()
	switch err, wantErr := v.Decode(got), json.Unmarshal(text, want); {
	case err != nil && wantErr != nil:
		return hasPath(err)
	case err != nil || wantErr != nil:
		return fmt.Errorf("for %s, Decode gives %w and encoding/json %w", text, err, wantErr)
	case !reflect.DeepEqual(got, want):
		return fmt.Errorf("\n got %s\nwant %s", must(json.Marshal(got)), must(json.Marshal(want)))
	}
	return nil
}

func TestARoundTripGivesWhatEncodingJSONDoes(t *testing.T) {
	holds(t, func(c *trial) error {
		var options []lua.ConvertOption
		if c.hasNull {
			options = append(options, lua.KeepNulls)
		}
		v, err := c.state.ValueOf(pick(&c.generator, []reflect.Value{c.x, c.x.Elem()}).Interface(), options...)
		if err != nil {
			return c.refusal(err)
		}
		return c.agrees(pick(&c.generator, []lua.Value{v, must(c.state.Copy(v))}), c.text)
	})
}

func parsed(text []byte) (x any) {
	check(json.Unmarshal(text, &x))
	return x
}

func TestAScriptSeesWhatEncodingJSONWrites(t *testing.T) {
	holds(t, func(c *trial) error {
		if c.hasBytes || c.hasWideNumber {
			return errSkipped
		}
		got := must(must(c.state.ValueOf(c.x.Interface(), lua.KeepNulls)).MarshalJSON())
		if !reflect.DeepEqual(parsed(got), parsed(c.text)) {
			return fmt.Errorf("got %s", got)
		}
		return nil
	})
}

// damaged puts a value of some other kind in the place of one part of x.
func (c *trial) damaged(x any, depth int) any {
	list, _ := x.([]any)
	object, _ := x.(map[string]any)
	switch deeper := depth == 0 || c.IntN(4) > 0; {
	case deeper && len(list) > 0:
		i := c.IntN(len(list))
		list[i] = c.damaged(list[i], depth+1)
	case deeper && len(object) > 0:
		name := pick(&c.generator, slices.Sorted(maps.Keys(object)))
		object[name] = c.damaged(object[name], depth+1)
	case depth > 0:
		return json.RawMessage(pick(&c.generator, []string{`null`, `true`, `-300.5`, `""`, `[]`, `{"a":true}`}))
	}
	return x
}

func TestDecodeRefusesWhatEncodingJSONDoes(t *testing.T) {
	holds(t, func(c *trial) error {
		if c.hasBytes || c.hasWideNumber {
			return errSkipped
		}
		var x any
		reader := json.NewDecoder(bytes.NewReader(c.text))
		reader.UseNumber()
		check(reader.Decode(&x))
		text := must(json.Marshal(c.damaged(x, 0)))
		return c.agrees(must(c.state.FromJSON(text, lua.KeepNulls)), text)
	})
}
