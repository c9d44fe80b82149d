// Functions that Rote adds to a page through the DevTools protocol.
declare function roteArrived(report: string): void;
declare function roteSocket(report: string): void;
