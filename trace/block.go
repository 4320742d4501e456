package trace

import (
	"encoding/binary"
	"hash/crc32"
)

// Version is the version of the format that this package writes, and the newest that it reads.
const Version = 1

// Magic is how every trace starts.
const Magic = "\x89TENURE\n"

const (
	fileHeaderSize  = len(Magic) + 8 // the version, and a checksum
	blockHeaderSize = 12             // the length, the records' checksum, and the header's own
	blockTarget     = 64 << 10       // a writer ends a block once it is this long
	maxBlock        = 1 << 20
)

var order = binary.LittleEndian

// Package crc32 makes the table once. That is too slow to do at the start of every program.
func checksum(b []byte) uint32 { return crc32.Checksum(b, crc32.MakeTable(crc32.Castagnoli)) }

func fileHeader(version uint32) []byte {
	header := order.AppendUint32([]byte(Magic), version)
	return order.AppendUint32(header, checksum(header))
}

// headerChecksum includes the block's number, so that a block out of place is found. A length has a
// checksum of its own, so that a damaged one cannot pass for a cut.
func headerChecksum(header []byte, number uint32) uint32 { return checksum(header[:8]) ^ number }

// sealBlock fills in the header at the start of block.
func sealBlock(block []byte, number uint32) {
	order.PutUint32(block, uint32(len(block)-blockHeaderSize))
	order.PutUint32(block[4:], checksum(block[blockHeaderSize:]))
	order.PutUint32(block[8:], headerChecksum(block, number))
}
