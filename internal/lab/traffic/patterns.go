package traffic

import "strconv"

// The patterns of a flow.
const (
	// pairTraffic goes from the first host to the second, from the third to the fourth, and so on.
	pairTraffic = "pair"
	// allToAllTraffic goes from each host to every other.
	allToAllTraffic = "all-to-all"
	// randomTraffic goes from each host to one other, so that each also receives from one.
	randomTraffic = "random"
	// manyToOneTraffic goes from all hosts to the last.
	manyToOneTraffic = "many-to-one"
)

// FlowPatterns lists the patterns.
func FlowPatterns() []string {
	return []string{pairTraffic, allToAllTraffic, randomTraffic, manyToOneTraffic}
}

func countPairs(pattern string, hosts int) int {
	switch pattern {
	case pairTraffic:
		return hosts / 2
	case allToAllTraffic:
		return hosts * (hosts - 1)
	case manyToOneTraffic:
		return hosts - 1
	default:
		return hosts
	}
}

// pairUp lists the pairs of any pattern but all-to-all, which has too many.
func (t *Traffic) pairUp(pattern string, count int32, draw int) (pairs [][2]int32) {
	switch pattern {
	case pairTraffic:
		for from := int32(0); from < count; from += 2 {
			pairs = append(pairs, [2]int32{from, from + 1})
		}
	case manyToOneTraffic:
		for from := range count - 1 {
			pairs = append(pairs, [2]int32{from, count - 1})
		}
	case randomTraffic:
		ring := t.room.Clock.Rand("traffic " + strconv.Itoa(draw)).Perm(int(count))
		for i, from := range ring {
			pairs = append(pairs, [2]int32{int32(from), int32(ring[(i+1)%len(ring)])})
		}
	}
	return pairs
}
