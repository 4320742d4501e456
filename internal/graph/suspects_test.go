package graph

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tenure/tenure/stats"
)

func TestSuspects(t *testing.T) {
	for name, c := range map[string]struct {
		draw func(*sketch)
		want []string
	}{
		"a collection is named without its insides": {func(s *sketch) {
			cache := s.add(s.add(Root, global("app"), "table", 0), field("cache"), "table", 0)
			s.fill(s.add(cache, Name{Kind: Hidden}, "slots", 0), 1024, "a.lua")
		}, []string{"100.0 KiB (100%) is held by global 'app.cache': 1,024 strings, allocated at a.lua:1"}},

		"two leaks in one object are two suspects": {func(s *sketch) {
			app := s.add(Root, global("app"), "table", 0)
			s.fill(s.add(app, field("small"), "table", 0), 256, "b.lua")
			s.fill(s.add(app, field("the large"), "table", 0), 768, "a.lua")
		}, []string{
			`75.0 KiB (75%) is held by global 'app["the large"]': 768 strings, allocated at a.lua:1`,
			"25.0 KiB (25%) is held by global 'app.small': 256 strings, allocated at b.lua:1",
		}},

		"branches from one line are one suspect": {func(s *sketch) {
			tree := s.add(Root, global("tree"), "table", 0)
			s.fill(s.add(tree, field("left"), "table", 0), 512, "a.lua")
			s.fill(s.add(tree, field("right"), "table", 0), 512, "a.lua")
		}, []string{"100.0 KiB (100%) is held by global 'tree': 1,024 strings, allocated at a.lua:1"}},

		"a tree is one suspect, whichever lines its branches' samples give": {func(s *sketch) {
			tree := s.add(Root, global("tree"), "table", 0)
			for side, file := range map[string]string{"left": "a.lua", "right": "b.lua"} {
				branch := s.add(tree, field(side), "table", 0)
				s.fill(s.add(branch, field("left"), "table", 0), map[string]int{"left": 384, "right": 128}[side], file)
				s.fill(s.add(branch, field("right"), "table", 0), 256, file)
			}
		}, []string{"100.0 KiB (100%) is held by global 'tree': 1,024 strings, 62% of it allocated at a.lua:1"}},

		"handles are one suspect, whatever their names": {func(s *sketch) {
			for i := range 1024 {
				s.add(Root, Name{Kind: Holder, Text: fmt.Sprintf("handle 'request %d'", i)}, "string", 100)
			}
		}, []string{"100.0 KiB (100%) is held by handle 'request *' and 1,023 more like it: 1,024 strings"}},

		"a list is named at its head": {func(s *sketch) {
			at := s.add(s.add(Root, global("queue"), "table", 0), field("first"), "link", 100)
			for range 1023 {
				at = s.add(at, field("next"), "link", 100)
			}
		}, []string{"100.0 KiB (100%) is held by global 'queue.first': 1,024 links in a linked list"}},

		"so is a list whose first links are of another type": {func(s *sketch) {
			at := s.add(Root, global("queue"), "old link", 0)
			for range 5 {
				at = s.add(at, field("next"), "old link", 0)
			}
			for range 1024 {
				at = s.add(at, field("next"), "link", 100)
			}
		}, []string{"100.0 KiB (100%) is held by global 'queue': 1,024 links in a linked list"}},

		"so is a list whose links have names of their own": {func(s *sketch) {
			at := s.add(Root, global("trail"), "link", 100)
			for i := range 1023 {
				at = s.add(at, field(fmt.Sprint("step", i)), "link", 100)
			}
		}, []string{"100.0 KiB (100%) is held by global 'trail': 1,024 links in a linked list"}},

		"a chain to something heavy is folded": {func(s *sketch) {
			at := s.add(Root, global("scope"), "table", 0)
			for range 5000 {
				at = s.add(at, field("outer"), "table", 0)
			}
			s.add(at, field("blob"), "string", stats.MiB)
		}, []string{"1.0 MiB (100%) is held by global 'scope.outer …4,998 more… .outer.blob': 1 string"}},

		"a weak reference holds nothing": {func(s *sketch) {
			s.fill(s.add(s.add(Root, global("weak"), "table", 1024), Name{Kind: Weak}, "table", 0), 1024, "a.lua")
		}, []string{"1.0 KiB (100%) is held by global 'weak': 1 table"}},

		"control characters are escaped": {func(s *sketch) {
			s.objects[s.add(s.add(Root, global("t"), "table", 0), field("\x1b[2J\n\xff\u202e"), "a\ab", 1024)].file = "\r"
		}, []string{`1.0 KiB (100%) is held by global 't["\x1b[2J\n\xff\u202e"]': 1 a\ab, allocated at \r:1`}},
	} {
		s := newSketch()
		c.draw(s)
		var got []string
		for _, suspect := range s.analyse(t).Suspects {
			got = append(got, suspect.String())
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s:\n got %q\nwant %q", name, got, c.want)
		}
	}
}

func TestObjectsWithTwoHoldersNameBoth(t *testing.T) {
	s := newSketch()
	byID, byName := s.add(Root, global("by_id"), "table", 0), s.add(Root, global("by_name"), "table", 0)
	s.fill(byID, 100, "a.lua")
	for _, l := range s.objects[byID].references {
		s.link(byName, l.name, l.to)
	}
	a := s.analyse(t)
	if got := a.Suspects[0]; got.Path != "global 'by_id'" || got.AlsoHeldBy != "global 'by_name'" || got.RetainedBytes != 10000 || a.Retained(byID) != 0 {
		t.Errorf("got %#v", got)
	}
}

func TestAPathOfLastingNamesBeatsShorterOnes(t *testing.T) {
	s := newSketch()
	stack := s.add(Root, Name{Kind: Holder, Text: "stack"}, "thread", 8)
	inTemporary := s.add(stack, Name{Kind: Temporary, Text: "a temporary"}, "table", 8)
	inBoth := s.add(inTemporary, field("x"), "table", 8)
	argument := s.add(stack, Name{Passing, "t", "push (a.lua:3)"}, "table", 8)
	s.link(s.add(s.add(stack, Name{Passing, "u", "f"}, "table", 8), field("v"), "table", 8), field("w"), inBoth)
	ab := s.add(s.add(Root, global("a"), "table", 8), field("b"), "table", 8)
	s.link(ab, field("c"), argument)
	hidden := s.add(s.add(s.add(Root, global("h"), "table", 8), Name{Kind: Hidden}, "slots", 8), Name{Kind: Hidden}, "slots", 8)
	near := s.add(hidden, field("near"), "table", 8)
	s.link(ab, field("far"), near)
	a := s.analyse(t)
	for n, want := range map[Node]string{
		inTemporary: "stack > a temporary", inBoth: "stack > local 'u.v.w' of f", argument: "global 'a.b.c'", near: "global 'h.near'",
	} {
		if got := a.Path(n); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestNoPathReaches300Characters(t *testing.T) {
	for _, kind := range []Kind{Field, Key, Upvalue, Static, Holder, Link} {
		for _, text := range []string{"x", strings.Repeat("\x00", 500), strings.Repeat("é", 500)} {
			s, at := newSketch(), Root
			for i := range 220 {
				at = s.add(at, Name{kind, fmt.Sprint(i%7/2, text), text}, "table", 8)
			}
			a := s.analyse(t)
			for n := Node(1); n < a.Len(); n += 1 + n/8 {
				if path := a.Path(n); len(path) >= 300 || path == "" {
					t.Fatalf("node %d: %q", n, path)
				}
			}
		}
	}
}

func describeList(links ID) func(*Builder) error {
	return func(b *Builder) error {
		typ, next := b.Type(Type{Name: "link"}), b.Label(field("next"))
		b.Root(16, b.Label(global("list")))
		for i := ID(1); i <= links; i++ {
			b.Object(16*i, typ, 16)
			b.Reference(16*(i+1), next)
		}
		return nil
	}
}

func TestAListOfTenMillionLinks(t *testing.T) {
	const links = 10_000_000
	a := analyse(t, describeList(links))
	if s := a.Suspects; len(s) != 1 || s[0].Path != "global 'list'" || s[0].RetainedBytes != 16*links {
		t.Errorf("got %v", s)
	}
	if got, want := a.Path(links), "global 'list.next …9,999,997 more… .next'"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if each := a.job.used / links; each > 72 {
		t.Errorf("it took %d bytes an object", each)
	}
}

func TestWorkEndsWithItsAllowanceOrItsContext(t *testing.T) {
	run := func(ctx context.Context, options Options) error {
		g, err := Build(ctx, options, describeList(100_000))
		if err == nil {
			_, err = Analyse(g)
		}
		return err
	}
	needed := analyse(t, describeList(100_000)).job.used
	for allowance, want := range map[stats.Bytes]error{1: ErrAllowance, needed / 4: ErrAllowance, needed - 1: ErrAllowance, needed: nil} {
		if err := run(t.Context(), Options{Allowance: allowance}); !errors.Is(err, want) {
			t.Errorf("with %v of %v: got %v, want %v", allowance, needed, err, want)
		}
	}
	for _, phase := range []string{"linking references", "finding dominators", "finding paths", "looking for suspects"} {
		ctx, cancel := context.WithCancel(t.Context())
		err := run(ctx, Options{Progress: func(now string, _ float64) {
			if now == phase {
				cancel()
			}
		}})
		if cancel(); !errors.Is(err, context.Canceled) {
			t.Errorf("cancelled while %s: got %v", phase, err)
		}
	}
}

func TestTreeKeepsTheLargestAndCountsTheRest(t *testing.T) {
	s := newSketch()
	s.fill(s.add(Root, global("small"), "table", 8), 2, "a.lua")
	s.fill(s.add(Root, global("large"), "table", 8), 1000, "a.lua")
	tree := s.analyse(t).Tree(6)
	if len(tree.Children) != 2 || tree.Retained != 100216 {
		t.Fatalf("got %+v", tree)
	}
	large, small := tree.Children[0], tree.Children[1]
	if large.Path != "global 'large'" || len(large.Children)+len(small.Children) != 3 {
		t.Fatalf("got %+v and %+v", large, small)
	}
	if leaf := small.Children[1]; leaf.Path != "global 'small[1]'" || leaf.Name != "[1]" || leaf.Location != "a.lua:1" || large.Rest != (Count{999, 99900}) {
		t.Errorf("got %+v and %+v", leaf, large.Rest)
	}
}

func TestCompareMatchesHoldersByPath(t *testing.T) {
	heap := func(line, grown, shrunk int) *Analysis {
		s := newSketch()
		app := s.add(Root, Name{Local, "app", fmt.Sprintf("main (a.lua:%d)", line)}, "table", 0)
		s.fill(s.add(app, field("steady"), "table", 0), 5000, "steady.lua")
		s.fill(s.add(app, field("grown"), "table", 0), grown, "grown.lua")
		s.fill(s.add(app, field("shrunk"), "table", 0), shrunk, "shrunk.lua")
		return s.analyse(t)
	}
	diff, err := Compare(heap(1, 1, 50), heap(2, 101, 0))
	want := Diff{
		Total: Change{"", Count{5055, 505100}, Count{5105, 510100}, 0},
		Types: []Change{{"string", Count{5051, 505100}, Count{5101, 510100}, 0}},
		Sites: []Change{{"grown.lua:1", Count{1, 100}, Count{101, 10100}, 0}, {"shrunk.lua:1", Count{50, 5000}, Count{}, 0}},
		Holders: []Change{
			{"local 'app.grown' of main (a.lua:2)", Count{2, 100}, Count{102, 10100}, 1},
			{"local 'app.shrunk' of main (a.lua:1)", Count{51, 5000}, Count{1, 0}, 1},
		},
	}
	if err != nil || fmt.Sprint(diff) != fmt.Sprint(want) {
		t.Errorf("got %v, %v\nwant %v", diff, err, want)
	}
}

func TestAScopeAndItsStorageAreOneSuspect(t *testing.T) {
	s := newSketch()
	globals := s.add(Root, Name{Kind: Holder, Text: "the globals"}, "table", 2000)
	s.add(globals, Name{Kind: Hidden}, "shape", 2000)
	s.fill(s.add(globals, global("cache"), "table", 0), 60, "a.lua")
	if got := s.analyse(t).Suspects; len(got) != 2 || got[1].Path != "the globals" || got[1].RetainedBytes != 4000 {
		t.Errorf("got %v", got)
	}
}

func TestARepeatedRootIsNoSecondHolder(t *testing.T) {
	s := newSketch()
	index := s.add(s.add(Root, global("app"), "table", 0), field("index"), "table", 0)
	for i := range 100 {
		name := Name{Kind: Holder, Text: "class '" + decimal(int64(i)) + "'"}
		class := s.add(Root, name, "class", 10)
		s.link(Root, name, class)
		s.link(index, Name{Kind: Key, Text: decimal(int64(i))}, s.add(class, field("name"), "string", 100))
	}
	if got := s.analyse(t).Suspects[0]; got.AlsoHeldBy != "global 'app.index'" {
		t.Errorf("got %#v", got)
	}
}
