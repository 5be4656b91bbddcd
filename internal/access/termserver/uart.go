package termserver

import "math/bits"

// waveform returns the levels that a UART puts on the wire for some bytes, one for each bit's time.
func (l Line) waveform(data []byte) (levels []bool) {
	for _, b := range data {
		levels = append(levels, false)
		for bit := range l.DataBits {
			levels = append(levels, b>>bit&1 == 1)
		}
		odd := bits.OnesCount8(b<<(8-l.DataBits))%2 == 1
		if l.Parity != 'N' {
			levels = append(levels, l.Parity == 'M' || l.Parity == 'E' && odd || l.Parity == 'O' && !odd)
		}
		for range l.StopBits {
			levels = append(levels, true)
		}
	}
	return levels
}

// cross returns what one UART reads of the bytes that another sends back to back. The receiver starts at a falling
// edge and samples in the middle of its own bits. Like most terminal servers, it passes on bytes with framing or parity errors.
func cross(data []byte, sender, receiver Line) (read []byte) {
	if sender == receiver && sender.DataBits == 8 {
		return data
	}
	levels := sender.waveform(data)
	// Time is counted in the sender's bits. Before and after the bytes the line is idle, which is high.
	bitTime := float64(sender.Baud) / float64(receiver.Baud)
	high := func(at float64) bool { return at < 0 || at >= float64(len(levels)) || levels[int(at)] }
	stopBit := 1 + receiver.DataBits
	if receiver.Parity != 'N' {
		stopBit++
	}
	for edge := 0; edge < len(levels); edge++ {
		middle := func(bit int) float64 { return float64(edge) + (float64(bit)+0.5)*bitTime }
		if levels[edge] || !high(float64(edge-1)) || high(middle(0)) {
			continue
		}
		var b byte
		for bit := range receiver.DataBits {
			if high(middle(1 + bit)) {
				b |= 1 << bit
			}
		}
		read, edge = append(read, b), int(middle(stopBit))
	}
	return read
}
