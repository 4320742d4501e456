package stdlib

import (
	"errors"

	"github.com/tenure/tenure/lua/internal/number"
	"github.com/tenure/tenure/lua/internal/pack"
	"github.com/tenure/tenure/lua/internal/vm"
)

// checkPacking raises an error of package pack, blaming the format or else a value.
func checkPacking(s *vm.State, err error, value vm.Slot) {
	if err == nil {
		return
	}
	if _, ok := errors.AsType[pack.FormatError](err); ok {
		s.ArgError(1, err.Error())
	}
	if _, ok := errors.AsType[pack.ValueError](err); ok {
		s.ArgError(value, err.Error())
	}
	check(s, err)
}

func nextItem(s *vm.State, r *pack.Reader, offset int) pack.Item {
	s.Burn(4)
	item, err := r.Next(textAt(s, 1), offset)
	checkPacking(s, err, 1)
	return item
}

func stringPack(s *vm.State) vm.Results {
	s.CheckString(1)
	s.Push(vm.Nil) // a missing argument reads as this, and not as the buffer
	var (
		b vm.Buffer
		r pack.Reader
	)
	b.Init(s)
	for arg := vm.Slot(1); r.More(textAt(s, 1)); {
		item := nextItem(s, &r, b.Len())
		if item.Kind == pack.Blank {
			addRepeated(s, &b, 0, item.Padding+item.Size)
			continue
		}
		addRepeated(s, &b, 0, item.Padding)
		arg++
		packValue(s, &b, item, arg)
	}
	b.Finish()
	return 1
}

// May collect.
func packValue(s *vm.State, b *vm.Buffer, item pack.Item, arg vm.Slot) {
	room := scratchOf(s).text[:0]
	switch item.Kind {
	case pack.Signed, pack.Unsigned:
		encoded, err := item.AppendInteger(room, s.CheckInt(arg))
		checkPacking(s, err, arg)
		b.Add(encoded)
	case pack.Float:
		b.Add(item.AppendFloat(room, number.FlipNaN(s.CheckFloat(arg))))
	default:
		prefix, zeros, err := item.AppendStringPrefix(room, checkText(s, arg))
		checkPacking(s, err, arg)
		b.Add(prefix)
		b.AddValue(s.Get(arg))
		addRepeated(s, b, 0, zeros)
	}
}

func stringPacksize(s *vm.State) vm.Results {
	s.CheckString(1)
	var (
		r     pack.Reader
		total int
		err   error
	)
	for r.More(textAt(s, 1)) {
		total, err = nextItem(s, &r, total).AddSize(total)
		checkPacking(s, err, 1)
	}
	return one(s, vm.SmallInt(total))
}

func stringUnpack(s *vm.State) vm.Results {
	s.CheckString(1)
	length := len(checkText(s, 2))
	at := startOffset(s.OptInt(3, 1), length)
	if at > length {
		s.ArgError(3, "initial position out of string")
	}
	s.SetTop(2)
	for r := (pack.Reader{}); r.More(textAt(s, 1)); {
		item := nextItem(s, &r, at)
		checkPacking(s, item.CheckRoom(length-at), 2)
		reserve(s, 1, "too many results")
		at += item.Padding
		at += unpackValue(s, item, at)
	}
	s.Push(vm.SmallInt(at + 1))
	return above(s, 2)
}

// unpackValue pushes the item's value, if it has one, and gives its size. May collect.
func unpackValue(s *vm.State, item pack.Item, at int) int {
	switch data := textAt(s, 2)[at:]; item.Kind {
	case pack.Blank:
	case pack.Signed, pack.Unsigned:
		n, err := item.Integer(data)
		checkPacking(s, err, 2)
		s.Push(s.Int(n))
	case pack.Float:
		s.Push(vm.Float(number.FlipNaN(item.Float(data))))
	default:
		start, end, next, err := item.String(data)
		if err != nil {
			s.BurnBytes(len(data))
			checkPacking(s, err, 2)
		}
		s.Push(s.Strings().Substring(s.Get(2), at+start, at+end))
		return next
	}
	return item.Size
}
