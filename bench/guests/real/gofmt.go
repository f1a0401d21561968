// gofmt: an iteration parses and prints a file of Go's own library, as the command does.
//
// Go cannot be linked with driver.c, so main does here what that file describes.
package main

import (
	"bytes"
	_ "embed"
	"fmt"
	"go/format"
	"hash/fnv"
	"os"
	"runtime"
	"strconv"
	"time"
)

const name = "gofmt"

// real-go.sh puts this file here, with its indentation taken out.
//
//go:embed input.txt
var input []byte

func require(ok bool, what string) {
	if !ok {
		fmt.Fprintln(os.Stderr, "failed:", what)
		os.Exit(1)
	}
}

func iterate() []byte {
	output, err := format.Source(input)
	require(err == nil, "formatting")
	return output
}

func measure(warmup time.Duration, count int) {
	expected := iterate()
	again := func() { require(bytes.Equal(iterate(), expected), "the answer changed") }
	for start := time.Now(); time.Since(start) < warmup; {
		again()
	}

	start := time.Now()
	for range count {
		again()
	}
	elapsed := time.Since(start)

	digest := fnv.New64a()
	digest.Write(expected)
	fmt.Printf("%s %016x %d\n", name, digest.Sum64(), elapsed.Nanoseconds())
}

func number(text string) int {
	value, err := strconv.Atoi(text)
	require(err == nil, "reading a number")
	return value
}

func main() {
	// WebAssembly has one thread, so native code may not collect garbage on another core.
	runtime.GOMAXPROCS(1)
	if len(os.Args) == 1 {
		fmt.Println(name)
		return
	}
	require(len(os.Args) == 4 && os.Args[2] == name, "usage: WARMUP_MS gofmt COUNT")
	measure(time.Duration(number(os.Args[1]))*time.Millisecond, number(os.Args[3]))
}
