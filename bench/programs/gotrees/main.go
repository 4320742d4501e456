// Gotrees is examples/binarytrees on Go's own collector.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"runtime/debug"
	"strconv"
)

type node struct{ left, right *node }

func build(depth int) *node {
	if depth == 0 {
		return &node{}
	}
	return &node{build(depth - 1), build(depth - 1)}
}

func count(tree *node) int {
	for n := 1; ; n++ {
		if tree.right == nil {
			return n
		}
		n += count(tree.right)
		tree = tree.left
	}
}

func main() {
	pauseFile := flag.String("pauses", os.DevNull, "write each cycle's time with the world stopped, in nanoseconds, to this `file`")
	flag.Parse()
	depth, err := strconv.Atoi(flag.Arg(0))
	if err != nil || depth < 0 {
		log.Fatal("usage: gotrees [-pauses FILE] DEPTH")
	}
	nodes := count(build(depth + 1))
	longLived := build(depth)
	for d := 4; d <= depth; d += 4 {
		for range 1 << (depth - d + 4) {
			nodes += count(build(d))
		}
	}
	fmt.Println(nodes + count(longLived))

	var gc debug.GCStats
	debug.ReadGCStats(&gc)
	var pauses []byte
	for _, pause := range gc.Pause {
		pauses = fmt.Appendln(pauses, pause.Nanoseconds())
	}
	if err := os.WriteFile(*pauseFile, pauses, 0o666); err != nil {
		log.Fatal(err)
	}
}
