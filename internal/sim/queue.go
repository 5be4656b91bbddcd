package sim

// timerQueue is a binary heap whose timers know their own place, so that one
// can be cancelled without a search.
type timerQueue []*Timer

func (t *Timer) before(other *Timer) bool {
	return t.due < other.due || t.due == other.due && t.sequence < other.sequence
}

func (q *timerQueue) push(timer *Timer) {
	*q = append(*q, timer)
	q.place(timer, len(*q)-1)
}

func (q *timerQueue) remove(timer *Timer) {
	end := len(*q) - 1
	last := (*q)[end]
	(*q)[end] = nil
	*q = (*q)[:end]
	if last != timer {
		q.place(last, timer.index)
	}
	timer.index = notQueued
}

// place moves the hole at index up or down to where timer belongs, and fills it.
func (q *timerQueue) place(timer *Timer, index int) {
	heap := *q
	moveInto := func(from int) {
		heap[index] = heap[from]
		heap[index].index = index
		index = from
	}
	for index > 0 && timer.before(heap[(index-1)/2]) {
		moveInto((index - 1) / 2)
	}
	for child := 2*index + 1; child < len(heap); child = 2*index + 1 {
		if child+1 < len(heap) && heap[child+1].before(heap[child]) {
			child++
		}
		if !heap[child].before(timer) {
			break
		}
		moveInto(child)
	}
	heap[index], timer.index = timer, index
}
