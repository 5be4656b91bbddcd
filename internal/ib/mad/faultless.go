package mad

// Faultless reports that every error counter is 0.
func (p PortCounters) Faultless() bool {
	// They fill bytes 4 to 23, but for CounterSelect2 at 18 and two reserved bytes at 20.
	return be.Uint64(p[4:])|uint64(be.Uint32(p[12:]))|uint64(be.Uint16(p[16:])|uint16(p[19])|be.Uint16(p[22:])) == 0
}
