package io.jfabric.conformance;

import static io.jfabric.conformance.harness.Message.plain;
import static java.util.Objects.requireNonNull;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.jfabric.Address;
import io.jfabric.AddressVector;
import io.jfabric.Capability;
import io.jfabric.CompletionLevel;
import io.jfabric.Endpoint;
import io.jfabric.Errno;
import io.jfabric.Memory;
import io.jfabric.Peer;
import io.jfabric.Transfer;
import io.jfabric.conformance.harness.Message;
import io.jfabric.conformance.harness.Outcome;
import java.util.ArrayList;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.stream.Stream;

/** Section A: addresses, address vectors and sources. */
abstract class AddressRules extends Rules {
    AddressRules() {
        super(Capability.MSG);
    }

    @Rule("A1")
    void bothFormsOfAnAddressReachItsEndpoint() {
        Address address = remote.address();
        assertNotEquals(local.address(), address);
        for (Address copy : List.of(Address.fromBytes(address.toBytes()), Address.parse(address.toText()))) {
            assertEquals(address, copy);
            Peer peer = local.peers().insert(copy);
            local.transfer(remote, plain(1, 8));
            local.peers().remove(peer);
        }
    }

    @Rule(value = "A2", once = true)
    void indexesAreDenseAndAnAddressIsInsertedOnce() {
        AddressVector peers = local.peers();
        Peer first = peers.insert(remote.address());
        Peer second = peers.insert(local.address());
        assertEquals(List.of(0, 1), List.of(first.index(), second.index()));
        assertSame(first, peers.insert(remote.address()));
        assertSame(second, peers.get(1));
        assertEquals(remote.address(), first.address());
        assertErrno(Errno.EINVAL, () -> peers.insert(Address.parse("no-such-format://x")));

        peers.remove(first);
        assertEquals(Optional.of(first), peers.find(remote.address()));
        peers.remove(first);
        assertEquals(Optional.empty(), peers.find(remote.address()));
        assertThrows(NoSuchElementException.class, () -> peers.get(0));
        assertEquals(1, peers.size());
        assertEquals(0, peers.insert(remote.address()).index());
    }

    @Rule(value = "A2", once = true)
    void aListOfAddressesIsInsertedWholeOrNotAtAll() {
        AddressVector peers = local.peers();
        assertErrno(Errno.EINVAL, () -> peers.insertAll(List.of(local.address(), Address.parse("no-such-format://x"))));
        assertEquals(0, peers.size());
        List<Peer> inserted = peers.insertAll(List.of(remote.address(), local.address(), remote.address()));
        assertEquals(List.of(0, 1, 0), inserted.stream().map(Peer::index).toList());
    }

    @Rule("A3")
    void aRemovedPeersOperationsEndBeforeItsIndexIsReused() {
        Peer peer = peer();
        Message message = plain(1, MIB).at(CompletionLevel.DELIVERY);
        remote.setPaused(true);
        local.send(remote, message);
        local.peers().remove(peer);
        assertThrows(IllegalArgumentException.class, () -> local.endpoint().trySend(peer, Memory.NONE, 0, 0, 0));
        assertNotEquals(peer.index(), local.peer(local).index());

        remote.setPaused(false);
        remote.receive(message);
        remote.received(message);
        local.sent(message);
        assertEquals(peer.index(), peer().index());
    }

    @Rule(value = "A4", needs = Capability.SOURCE)
    void aReceiveNamesItsSenderIfThatIsKnown() {
        local.peer(local);
        assertEquals(-1, arrival(plain(1, 8)).success().source());
        int index = peer().index();
        assertEquals(index, arrival(plain(2, 8)).success().source());
        assertEquals(index, arrival(plain(3, MIB)).success().source());
    }

    @Rule(
            value = "A5",
            needs = {Capability.SOURCE, Capability.SOURCE_ERR})
    void anUnknownSenderIsReportedWithAnAddressThatReachesIt() {
        Message request = plain(1, 100);
        Outcome stranger = arrival(request).failure(Errno.EADDRNOTAVAIL);
        assertEquals(100, stranger.byteCount());
        request.checkBytes(local);
        assertEquals(remote.address(), stranger.sourceAddress());

        Peer peer = local.peers().insert(requireNonNull(stranger.sourceAddress()));
        local.transfer(remote, plain(2, 8));
        assertEquals(peer.index(), arrival(plain(3, 8)).success().source());
    }

    private Outcome arrival(Message message) {
        local.receive(message);
        remote.send(local, message);
        return local.next(message.id());
    }

    @Rule(
            value = "A6",
            needs = {Capability.SOURCE, Capability.AV_USER_ID})
    void aSourceCarriesItsUserId() {
        assertEquals(-1, peer().userId());
        local.peers().setUserId(peer(), 1L << 40);
        local.setPaused(true);
        local.receive(plain(1, 8));
        remote.send(local, plain(1, 8));
        List<Long> ids = new ArrayList<>();
        testbed.driveUntil(
                "the message",
                () -> local.queue()
                                .poll(
                                        done -> ids.add(
                                                requireNonNull(done.source()).userId()),
                                        1)
                        > 0);
        assertEquals(List.of(1L << 40), ids);
    }

    @Rule("A7")
    void endpointsShareAQueueAndAVector() {
        List<Endpoint> endpoints = Stream.generate(() -> local.domain()
                        .endpoint()
                        .bind(local.peers())
                        .bind(local.queue())
                        .enable())
                .limit(3)
                .toList();
        for (int i = 0; i < endpoints.size(); i++) {
            Endpoint endpoint = endpoints.get(i);
            Message in = plain(i, 64L * KIB * i);
            Message out = plain(10 + i, 64L * KIB * i);
            Transfer receive = in.incoming(local);
            Transfer send = out.outgoing(local, remote.address());
            local.post(_ -> endpoint.tryReceive(receive));
            local.post(_ -> endpoint.trySend(send));
            Address address = endpoint.address();
            remote.run(node -> in.send(node, in.outgoing(node, address)));
            remote.receive(out);
            remote.received(out);
            local.received(in);
            local.sent(out);
            endpoint.close();
        }
        local.transfer(remote, plain(20, 8));
    }

    @Rule("A8")
    void anEndpointReachesItself() {
        for (long size : new long[] {0, 8, MIB}) {
            local.receive(plain(1, size));
            plain(1, size)
                    .send(local, plain(1, size).outgoing(local, local.address()).context(2));
            local.received(plain(1, size));
            local.next(2).success();
        }
    }
}
