// Stackmachine is a small interpreter on the raw tier, with a context, code blocks and an operand
// stack that is scanned conservatively. It builds the list N ... 1 and adds it up, both by recursion.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/raw"
)

const build, sum = 1, 2

var program = []function{
	{code: []instruction{{opCall, build}, {opCall, sum}, {op: opReturn}}},
	build: {locals: 2, code: []instruction{
		{opStore, 0}, {opLoad, 0}, {opJumpIfZero, 12},
		{opLoad, 0}, {opInt, -1}, {op: opAdd}, {opCall, build}, {opStore, 1},
		{opLoad, 0}, {opLoad, 1}, {op: opPair}, {op: opReturn},
		12: {op: opNil}, {op: opReturn},
	}},
	sum: {locals: 2, code: []instruction{
		{opStore, 0}, {opLoad, 0}, {opJumpIfZero, 12},
		{opLoad, 0}, {op: opSplit}, {opStore, 0}, {opStore, 1},
		{opLoad, 0}, {opCall, sum}, {opLoad, 1}, {op: opAdd}, {op: opReturn},
		12: {opInt, 0}, {op: opReturn},
	}},
}

func main() {
	n := flag.Int64("n", 100_000, "the length of the list")
	flag.Parse()
	result, err := run(tenure.Config{Limit: 64 * tenure.MiB}, *n)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result)
}

func run(config tenure.Config, n int64) (_ int64, err error) {
	if n < 0 || !raw.FitsInt(n) {
		return 0, fmt.Errorf("no list has the length %d", n)
	}
	heap, err := tenure.New(config)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, heap.Close()) }()
	thread, err := raw.NewThread(heap, "machine")
	if err != nil {
		return 0, err
	}
	if err := thread.Unpark(); err != nil {
		return 0, err
	}
	defer thread.Park()
	m, err := newMachine(thread, program)
	if err != nil {
		return 0, err
	}
	result, err := m.run(raw.Int(n))
	return result.Int(), err
}
