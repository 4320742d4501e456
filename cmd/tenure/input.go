package main

import (
	"io"
	"os"
)

type input struct{}

func newInput() *input { return &input{} }

func (in *input) reader() io.Reader { return os.Stdin }
func (in *input) wake()             {}
