package mad

// SMControl is the modifier of a Set of SMInfo: one manager's order to another (IBA 14.4.1.3).
type SMControl uint32

const (
	SMHandover SMControl = iota + 1
	SMAcknowledge
	SMDisable
	SMStandBy
	SMDiscover
)

// MarkPriorityChange makes a trap 144 say that the priority of the sender's subnet manager has changed.
func (n Notice) MarkPriorityChange() {
	const otherLocalChanges, priorityChange = 0x01, 0x0008
	n[15] = otherLocalChanges
	be.PutUint16(n[20:], priorityChange)
}

// BeyondCapabilities reports whether a trap 144 tells of a change that the capability mask does not show.
func (n Notice) BeyondCapabilities() bool { return n[15] != 0 }
