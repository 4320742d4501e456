package main

import (
	"errors"
	"math"
	"strconv"

	"github.com/docker/go-units"

	"github.com/tenure/tenure/stats"
)

// sizeFlag is an amount of memory in binary units. Zero means that it was not given.
type sizeFlag stats.Bytes

func (f *sizeFlag) Type() string { return "SIZE" }

func (f *sizeFlag) String() string {
	if *f == 0 {
		return ""
	}
	return stats.Bytes(*f).String()
}

func (f *sizeFlag) Set(text string) error {
	// A size that overflows converts to one end of the range or the other.
	n, err := units.RAMInBytes(text)
	if err != nil || n <= 0 || n == math.MaxInt64 {
		return errors.New("not a size: write a positive amount such as 512K, 64M or 1.5G")
	}
	*f = sizeFlag(n)
	return nil
}

// countFlag is a whole number that is not negative.
type countFlag int

func (f *countFlag) Type() string   { return "N" }
func (f *countFlag) String() string { return strconv.Itoa(int(*f)) }

func (f *countFlag) Set(text string) error {
	n, err := strconv.Atoi(text)
	if err != nil || n < 0 {
		return errors.New("write a whole number in digits, 0 or more")
	}
	*f = countFlag(n)
	return nil
}

// action is one of lua's flags that take effect in the order in which they are given.
type action struct {
	flag     byte // 'e', 'l' or 'W'
	argument string
}

type actionFlag struct {
	flag    byte
	kind    string
	actions *[]action
}

func (f actionFlag) Type() string   { return f.kind }
func (f actionFlag) String() string { return "" }

func (f actionFlag) Set(argument string) error {
	*f.actions = append(*f.actions, action{f.flag, argument})
	return nil
}
