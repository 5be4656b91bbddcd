package snmp

import (
	"encoding/binary"
	"math"
	"slices"
)

// The codec takes a PDU's three integers for unsigned and short, which RFC 3416 does not.
// This file reads and writes as much BER as it takes to get at them.

const tagInteger, tagOctets, tagSequence = 0x02, 0x04, 0x30

// element is one encoded value. Its content refers to the message.
type element struct {
	tag     byte
	content []byte
}

// elements cuts data into values, as far as it is well formed. It always returns at least wanted of them.
func elements(data []byte, wanted int) (all []element) {
	for len(data) >= 2 {
		size, start := int(data[1]), 2
		if size > 0x7f {
			start += size & 0x7f
			if start > min(len(data), 6) {
				break
			}
			size = 0
			for _, digit := range data[2:start] {
				size = size<<8 | int(digit)
			}
		}
		if size < 0 || size > len(data)-start {
			break
		}
		all, data = append(all, element{data[0], data[start : start+size]}), data[start+size:]
	}
	return append(all, make([]element, max(wanted-len(all), 0))...)
}

// child returns the nth value inside a constructed one, or an empty one.
func (e element) child(n int) element { return elements(e.content, n+1)[n] }

// integer returns the value of an INTEGER, or the nearest that 32 bits can hold.
func (e element) integer() int32 {
	var value int64
	for index, digit := range e.content {
		if index == 0 {
			value = int64(int8(digit))
		} else {
			value = min(max(value<<8|int64(digit), math.MinInt32), math.MaxInt32)
		}
	}
	return int32(value)
}

func encode(tag byte, parts ...[]byte) []byte {
	content := slices.Concat(parts...)
	switch size := len(content); {
	case size < 0x80:
		return append([]byte{tag, byte(size)}, content...)
	case size < 0x100:
		return append([]byte{tag, 0x81, byte(size)}, content...)
	default:
		return append(binary.BigEndian.AppendUint16([]byte{tag, 0x82}, uint16(size)), content...)
	}
}

func encodeInteger(value int32) []byte {
	digits := binary.BigEndian.AppendUint32(nil, uint32(value))
	for len(digits) > 1 && int8(digits[0]) == int8(digits[1])>>7 {
		digits = digits[1:]
	}
	return encode(tagInteger, digits)
}
