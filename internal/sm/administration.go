package sm

// administration is the state behind the SA, multicast and partitions.
type administration struct{}

// administrationDuties is called once by Start, when site, config and requester are in place.
func (m *Manager) administrationDuties() []duty { return nil }
