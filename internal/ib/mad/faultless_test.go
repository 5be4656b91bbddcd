package mad

import "testing"

func TestFaultlessSeesEachBitOfTheErrorCountersAndNoOther(t *testing.T) {
	for bit := range 8 * SMPDataSize {
		counters := make(PortCounters, SMPDataSize)
		counters[bit/8] = 1 << (bit % 8)
		want := true
		for counter := range XmitData {
			want = want && counters.Value(counter) == 0
		}
		if counters.Faultless() != want {
			t.Errorf("with bit %d set, it says %t", bit, !want)
		}
	}
}
