package state

import (
	"encoding/binary"
	"encoding/json"
	"math"
	"math/bits"
	"slices"
	"time"
)

// Integer is any type of whole number.
type Integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64
}

// Int persists a whole number.
func Int[T Integer](a *Archive, name string, value *T) {
	if !a.loading {
		a.put(name, wireNumber)
		a.putUvarint(zigzag(int64(*value)))
	} else if data, found := a.find(name, wireNumber); found == present {
		number, _ := binary.Varint(data)
		*value = T(number)
	}
}

// IntWithin persists a whole number that the model needs within limits, such as an index.
func IntWithin[T Integer](a *Archive, name string, value *T, least, most T) {
	Int(a, name, value)
	if *value < least || *value > most {
		a.Require(false, name+" is out of range")
	}
}

// Count persists a whole number that only grows from 0, and leaves it room to.
func Count[T ~int | ~int64](a *Archive, name string, value *T) {
	IntWithin(a, name, value, 0, math.MaxInt64/2)
}

// Bool persists a truth value.
func Bool[T ~bool](a *Archive, name string, value *T) {
	var number uint8
	if *value {
		number = 1
	}
	Int(a, name, &number)
	if a.loading {
		*value = number != 0
	}
}

// Float persists a finite number, to the bit.
func Float(a *Archive, name string, value *float64) {
	if !a.loading {
		a.put(name, wireFloat)
		a.written = binary.LittleEndian.AppendUint64(a.written, math.Float64bits(*value))
	} else if data, found := a.find(name, wireFloat); found == present {
		*value = math.Float64frombits(binary.LittleEndian.Uint64(data))
		a.Require(!math.IsNaN(*value) && !math.IsInf(*value, 0), "a number is not finite")
	}
}

// FloatWithin persists a number that the model needs within limits.
func FloatWithin(a *Archive, name string, value *float64, least, most float64) {
	Float(a, name, value)
	if *value < least || *value > most {
		a.Require(false, name+" is out of range")
	}
}

// String persists a text.
func String[T ~string](a *Archive, name string, value *T) {
	if !a.loading {
		putBytes(a, name, *value)
	} else if data, found := a.find(name, wireBytes); found == present && string(data) != string(*value) {
		*value = T(data)
	}
}

// OneOf persists a text that is one of some choices.
func OneOf[T ~string](a *Archive, name string, value *T, choices ...T) {
	String(a, name, value)
	if !slices.Contains(choices, *value) {
		a.Require(false, name+" has an unknown value")
	}
}

func putBytes[T ~string | ~[]byte](a *Archive, name string, data T) {
	a.put(name, wireBytes)
	a.putUvarint(uint64(len(data)))
	a.written = append(a.written, data...)
}

// Bytes persists some bytes, and tells nil from empty.
func Bytes[T ~[]byte](a *Archive, name string, value *T) {
	switch {
	case a.loading:
		if data, found := a.find(name, wireBytes); found != missing {
			*value = slices.Clone(data)
		}
	case *value == nil:
		a.put(name, wireNone)
	default:
		putBytes(a, name, *value)
	}
}

// Ints persists a list of whole numbers, and tells nil from empty.
func Ints[List ~[]T, T Integer](a *Archive, name string, values *List) {
	switch {
	case a.loading:
		data, found := a.find(name, wireBytes)
		switch found {
		case none:
			*values = nil
		case present:
			*values = appendInts(a, List{}, data)
		}
	case *values == nil:
		a.put(name, wireNone)
	default:
		Array(a, name, *values)
	}
}

// Array persists a fixed number of whole numbers in place, and returns how many there were. A later model may add some at the end.
func Array[T Integer](a *Archive, name string, values []T) int {
	if a.loading {
		data, _ := a.find(name, wireBytes)
		return min(len(appendInts(a, values[:0:len(values)], data)), len(values))
	}
	size := 0
	for _, value := range values {
		size += max(bits.Len64(zigzag(int64(value)))+6, 7) / 7
	}
	a.put(name, wireBytes)
	a.putUvarint(uint64(size))
	for _, value := range values {
		a.putUvarint(zigzag(int64(value)))
	}
	return len(values)
}

func appendInts[List ~[]T, T Integer](a *Archive, values List, data []byte) List {
	for len(data) > 0 {
		if data[0] == 0 { // as most counters are
			values, data = append(values, 0), data[1:]
			continue
		}
		number, size := binary.Varint(data)
		a.Require(size > 0, cutShort)
		values, data = append(values, T(number)), data[size:]
	}
	return values
}

// Date persists a calendar time, and loads it in a given zone.
func Date(a *Archive, name string, value *time.Time, zone *time.Location) {
	parts := [...]int64{value.Unix(), int64(value.Nanosecond())}
	Array(a, name, parts[:])
	if a.loading {
		*value = time.Unix(parts[0], parts[1]).In(zone)
		a.Require(value.Year() >= 0 && value.Year() <= 9999, "a date is out of range")
	}
}

// JSON persists plain data by the names of its tags. It is slow, and so for what a lab has few of.
func JSON[T any](a *Archive, name string, value *T) {
	if !a.loading {
		data, err := json.Marshal(value)
		a.Must(err)
		putBytes(a, name, data)
	} else if data, found := a.find(name, wireBytes); found == present {
		a.Must(json.Unmarshal(data, value))
	}
}
