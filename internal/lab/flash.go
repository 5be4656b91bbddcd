package lab

import "github.com/isrsim/isrsim/internal/flash"

func (l *Lab) flashOf(chassisName string) flash.Store {
	if l.options.Flash == "" {
		return &flash.Memory{}
	}
	return l.options.Flash.Sub(chassisName)
}
