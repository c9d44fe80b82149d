package browser

import (
	"context"

	"github.com/chromedp/cdproto/cdp"
	cdpdom "github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/runtime"
)

// PierceClosedRoots lets searches and snapshots see into the closed shadow roots that the current tab has now, and
// reports whether it has any. It copies every node, so it is for learning, and for what may be in such a root.
func (d *DOM) PierceClosedRoots(ctx context.Context) (found bool, err error) {
	err = d.tabs.withDocuments(ctx, func(docs []document) error {
		for _, doc := range docs {
			roots, err := doc.closedRoots(ctx)
			if err == nil && len(roots) > 0 {
				found = true
				err = doc.adoptRoots(ctx, roots)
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

// closedRoots finds the document's closed shadow roots, which the protocol can see and scripts cannot.
func (d document) closedRoots(ctx context.Context) ([]cdp.BackendNodeID, error) {
	if d.isolatedWorld == 0 {
		return nil, errFrameGone
	}
	root, err := ask(ctx, d.endpoint, runtime.Evaluate, runtime.EvaluateParams{Expression: "document", ContextID: d.isolatedWorld})
	if err != nil {
		return nil, err
	}
	object := objectID(root.Result)
	defer d.release(object)
	const wholeTree int64 = -1
	tree, err := ask(ctx, d.endpoint, describeTree, cdpdom.DescribeNodeParams{ObjectID: object, Depth: new(wholeTree), Pierce: new(true)})
	return tree.Node.closedRoots(), err
}

// adoptRoots hands shadow roots to the scripts of the isolated world.
func (d document) adoptRoots(ctx context.Context, roots []cdp.BackendNodeID) error {
	for _, root := range roots {
		if err := d.callWithNode(ctx, "adoptRoot", root, nil); err != nil {
			return err
		}
	}
	return nil
}

func (n *treeNode) closedRoots() (ids []cdp.BackendNodeID) {
	if n.ShadowRootType == cdp.ShadowRootTypeClosed {
		ids = append(ids, n.BackendNodeID)
	}
	for _, inner := range append(n.ShadowRoots, n.Children...) {
		ids = append(ids, inner.closedRoots()...)
	}
	return ids
}
