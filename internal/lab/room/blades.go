package room

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/hwprofiles"
)

// nameBlade makes the blade in a bay a host such as sw1-blade3, or sw1-blade3-2 if that name is in use.
func (r *Room) nameBlade(bay *chassis.Slot) {
	usual := bay.Chassis().Name() + "-" + bay.Spec().Name
	host := &Host{Name: usual, bay: bay}
	for count := 2; r.checkNameFree(host.Name) != nil; count++ {
		host.Name = usual + "-" + strconv.Itoa(count)
	}
	host.fit(bay.Part())
	r.enlist(host)
}

// fitBlade makes the host the blade in a bay. If the bay is empty, its blade lies on the bench.
func (r *Room) fitBlade(host *Host, name string) error {
	target, err := r.Resolve(name, chassis.PartItem)
	if err != nil {
		return err
	}
	bay, blade := target.Slot, target.Slot.Part()
	if bay.Spec().Kind != hwprofiles.Server {
		return fmt.Errorf("%s is not a bay for a server blade", bay.Name())
	}
	if other := r.HostIn(bay); other != nil {
		return fmt.Errorf("%s is already the host %s", bay.Name(), other.Name)
	}
	if blade == nil {
		blade, err = r.makePart(bay.Spec().Accepts[0])
		if err != nil {
			return err
		}
		r.bench[bay] = blade
	}
	host.bay = bay
	host.fit(blade)
	return nil
}

// HostIn returns the host whose blade belongs in a bay, or nil.
func (r *Room) HostIn(bay *chassis.Slot) *Host {
	return r.FindHost(func(h *Host) bool { return h.bay == bay })
}

func (r *Room) FindHost(matches func(*Host) bool) *Host {
	if index := slices.IndexFunc(r.hosts, matches); index >= 0 {
		return r.hosts[index]
	}
	return nil
}

// followBlade keeps hosts and bays together. A host moves with its blade, and a new blade becomes the bay's host.
func (r *Room) followBlade(bay *chassis.Slot) {
	blade := bay.Part()
	if blade == nil || bay.Spec().Kind != hwprofiles.Server {
		return
	}
	owner, resident := r.FindHost(func(h *Host) bool { return h.adapter == blade }), r.HostIn(bay)
	switch {
	case owner != nil:
		if resident != nil {
			resident.bay = owner.bay
		}
		owner.bay, owner.Chip().Node().Name = bay, owner.Name
		owner.follow(blade) // anew, so that the bay always hears of the blade before the host does
	case resident != nil:
		resident.fit(blade)
		resident.Changed.Emit(struct{}{})
	default:
		r.nameBlade(bay)
	}
}

// MoveMezzanine moves the adapter of a blade that has been pulled to another of its mezzanine slots.
func (r *Room) MoveMezzanine(name string, number int) (string, error) {
	defer r.Act()()
	target, err := r.Resolve(name, chassis.PartItem)
	if err != nil {
		return "", err
	}
	blade := r.bench[target.Slot]
	if blade == nil || target.Slot.Part() != nil {
		return "", fmt.Errorf("a blade can be opened only on the bench; pull %s first", target.Name)
	}
	if err := target.Slot.FitMezzanine(blade, number); err != nil {
		return "", err
	}
	return r.Did(target.Name, "moved the adapter to mezzanine slot "+strconv.Itoa(number))
}
