package persist_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tenure/tenure"
	"github.com/tenure/tenure/lua"
	"github.com/tenure/tenure/stats"
)

// madeUp writes a file of so many objects from docs/saved-format.md alone. They have no identities, and nothing holds them.
func madeUp(objects int, declarations, contents []byte) []byte {
	const plainState = 7 + 4 + 5 + 32 + 1 + 4 + 4 + 1 + 1 + 1 + 1 + 2 // zeroes
	return withChecksums(slices.Concat(
		binary.AppendUvarint([]byte{0, 0}, uint64(objects)), declarations, []byte{0, 0}, contents, make([]byte, plainState)))
}

func TestManyLayoutsTakeWorkInProportion(t *testing.T) {
	const layouts = 6000
	var declarations []byte
	for i := range layouts {
		declarations = fmt.Appendf(declarations, "\x00\x04%04d\x02\x00", i)
		declarations = binary.AppendUvarint(declarations, uint64(2*i))
	}
	s := restore(t, madeUp(2*layouts, declarations, nil), lua.Options{Heap: small})
	if allocated := must(s.Heap().Stats(stats.WantMemory)).Memory.Allocated; allocated > 4*tenure.MiB {
		t.Errorf("it has allocated %v", allocated)
	}
}

func TestAKeyCannotBeBothAnItemAndAnEntry(t *testing.T) {
	withKey := func(key byte) []byte {
		const isTrue = 8
		return madeUp(1, []byte{6, 0}, []byte{3, 0, 1, 0, 0, 1, 4, 0, 1, 0, 0, isTrue, 2*key<<2 | 2, isTrue})
	}
	check(restoreError(withKey(3)))
	if err := restoreError(withKey(1)); err == nil || !strings.Contains(err.Error(), "in its list and among its entries") {
		t.Error(err)
	}
}

// Sizes are where a few bytes can ask for much.
func TestAnyNumberOfAFileMayBeHuge(t *testing.T) {
	payload := payloadOf(save(newState(t, lua.Options{Heap: small}, `
		local t = {1, [2.5] = coroutine.wrap(function(...) local x <close> = nil coroutine.yield() end)}
		t[2.5](t)
		math.t = t`)))
	for at := bytes.Index(payload, []byte("setup")); at < len(payload); at++ {
		for _, n := range []uint64{1<<24 - 1, 1<<31 - 1, 1 << 31, 1 << 62} {
			restoreAnything(t, slices.Concat(payload[:at], binary.AppendUvarint(nil, n), payload[at+1:]))
		}
	}
}
