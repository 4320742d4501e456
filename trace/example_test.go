package trace_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/tenure/tenure/trace"
)

func ExampleTally() {
	file, err := os.ReadFile("testdata/version1.trace")
	if err != nil {
		log.Fatal(err)
	}
	reader, err := trace.NewReader(bytes.NewReader(file))
	if err != nil {
		log.Fatal(err)
	}
	var tally trace.Tally
	if err := reader.Copy(&tally); errors.Is(err, trace.ErrCut) {
		log.Print("warning: ", err)
	} else if err != nil {
		log.Fatal(err)
	}
	top := tally.Sites()[0]
	fmt.Println(top.Location, top.Type, top.LiveObjects)
	// Output: version1.lua:6 string 600
}

func ExampleReader() {
	file, err := os.ReadFile("testdata/version1.trace")
	if err != nil {
		log.Fatal(err)
	}
	reader, err := trace.NewReader(bytes.NewReader(file))
	for err == nil {
		var record trace.Record
		record, err = reader.Next()
		if snapshot, ok := record.(*trace.Snapshot); ok {
			fmt.Println(snapshot.Reason)
		}
	}
	if !errors.Is(err, io.EOF) {
		log.Fatal(err)
	}
	// Output:
	// request
	// refusal
	// exit
}
