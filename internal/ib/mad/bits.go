package mad

import "encoding/binary"

// Offsets are in bits from the most significant bit of the first byte, as the
// specification's tables give them.

var be = binary.BigEndian

func bits(b []byte, offset, width int) uint8 {
	return b[offset/8] >> (8 - offset%8 - width) & (1<<width - 1)
}

func setBits(b []byte, offset, width int, v uint8) {
	shift := 8 - offset%8 - width
	mask := uint8(1<<width-1) << shift
	b[offset/8] = b[offset/8]&^mask | v<<shift&mask
}

func flag(b []byte, offset int) bool { return bits(b, offset, 1) == 1 }

func setFlag(b []byte, offset int, on bool) {
	var v uint8
	if on {
		v = 1
	}
	setBits(b, offset, 1, v)
}

func uint24(b []byte) uint32 { return uint32(b[0])<<16 | uint32(b[1])<<8 | uint32(b[2]) }

func putUint24(b []byte, v uint32) { b[0], b[1], b[2] = byte(v>>16), byte(v>>8), byte(v) }
