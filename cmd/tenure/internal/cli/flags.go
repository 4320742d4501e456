package cli

import (
	"errors"
	"math"
	"strconv"

	"github.com/docker/go-units"

	"github.com/tenure/tenure/stats"
)

// SizeFlag is an amount of memory in binary units. Zero means that it was not given.
type SizeFlag stats.Bytes

func (f *SizeFlag) Type() string { return "SIZE" }

func (f *SizeFlag) String() string {
	if *f == 0 {
		return ""
	}
	return stats.Bytes(*f).String()
}

func (f *SizeFlag) Set(text string) error {
	// A size that overflows converts to one end of the range or the other.
	n, err := units.RAMInBytes(text)
	if err != nil || n <= 0 || n == math.MaxInt64 {
		return errors.New("not a size: write a positive amount such as 512K, 64M or 1.5G")
	}
	*f = SizeFlag(n)
	return nil
}

// CountFlag is a whole number that is not negative.
type CountFlag int

func (f *CountFlag) Type() string   { return "N" }
func (f *CountFlag) String() string { return strconv.Itoa(int(*f)) }

func (f *CountFlag) Set(text string) error {
	n, err := strconv.Atoi(text)
	if err != nil || n < 0 {
		return errors.New("write a whole number in digits, 0 or more")
	}
	*f = CountFlag(n)
	return nil
}

// FirstOf gives all of rows if n is 0.
func FirstOf[T any](rows []T, n CountFlag) []T {
	if n == 0 {
		return rows
	}
	return rows[:min(int(n), len(rows))]
}
