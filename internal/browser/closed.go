package browser

import (
	"context"
)

// protocolNode is a node as the DevTools protocol describes it.
type protocolNode struct {
	BackendNodeID         int
	ShadowRootType        string
	Children, ShadowRoots []*protocolNode
}

func (n *protocolNode) closedRoots() (ids []int) {
	if n.ShadowRootType == "closed" {
		ids = append(ids, n.BackendNodeID)
	}
	for _, inner := range append(n.ShadowRoots, n.Children...) {
		ids = append(ids, inner.closedRoots()...)
	}
	return ids
}

// PierceClosedRoots lets searches and snapshots see into the closed shadow roots that the current tab has now, and reports whether
// it has any. It copies every node, so it is for learning, and for what is known or feared to be in such a root.
func (part *DOM) PierceClosedRoots(ctx context.Context) (found bool, err error) {
	s := part.session
	err = s.onPage(ctx, func(places []place) error {
		for _, p := range places {
			roots, err := p.closedRoots(ctx)
			for _, root := range roots {
				if err == nil {
					found, err = true, p.onNode(ctx, root, "adoptRoot", nil)
				}
			}
			// The protocol refuses a document that has gone, or that nests too deeply. Its open parts can still be used.
			if err != nil && !movedOn(err) {
				return err
			}
		}
		return nil
	})
	return found, err
}

func (p place) closedRoots(ctx context.Context) ([]int, error) {
	conn := p.tab.session.browser.conn
	var document struct{ Result struct{ ObjectID string } }
	if err := conn.send(p.cdp, "Runtime.evaluate", params{"expression": "document", "contextId": p.world}).wait(ctx, &document); err != nil {
		return nil, err
	}
	object := document.Result.ObjectID
	defer p.tab.tell(p.cdp, "Runtime.releaseObject", params{"objectId": object})
	var described struct{ Node protocolNode }
	err := conn.send(p.cdp, "DOM.describeNode", params{"objectId": object, "depth": -1, "pierce": true}).wait(ctx, &described)
	return described.Node.closedRoots(), err
}
