package io.jfabric.conformance.harness;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.jfabric.Address;
import io.jfabric.CompletionFlag;
import io.jfabric.CompletionLevel;
import io.jfabric.Memory;
import io.jfabric.Transfer;
import java.io.Serializable;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * A message, as both of its sides describe it. Each side's buffer has guard bytes around it.
 *
 * @param id the seed of its payload, and the context of its send and of its receive
 * @param size the length of the send's buffer, or of the receive's
 */
public record Message(long id, long size, boolean isTagged, long tag, MemoryKind kind, CompletionLevel level)
        implements Serializable {
    /** Odd, so that no buffer is aligned. */
    private static final int GUARD = 3;

    /** Describes an untagged message. */
    public static Message plain(long id, long size) {
        return new Message(id, size, false, 0, MemoryKind.NATIVE, CompletionLevel.INJECT);
    }

    /** Describes a message whose tag is its id. */
    public static Message tagged(long id, long size) {
        return plain(id, size).withTag(id);
    }

    /** Describes some messages, with ids from 0. */
    public static Message[] many(int count, IntFunction<Message> each) {
        return IntStream.range(0, count).mapToObj(each).toArray(Message[]::new);
    }

    /** Returns this message with a tag. */
    public Message withTag(long value) {
        return new Message(id, size, true, value, kind, level);
    }

    /** Returns this message with a buffer of another length. */
    public Message withSize(long value) {
        return new Message(id, value, isTagged, tag, kind, level);
    }

    /** Returns this message in another kind of memory. */
    public Message in(MemoryKind value) {
        return new Message(id, size, isTagged, tag, value, level);
    }

    /** Returns this message with a send of another completion level. */
    public Message at(CompletionLevel value) {
        return new Message(id, size, isTagged, tag, kind, value);
    }

    /** Returns the transfer of this message's send, whose buffer holds the payload. */
    public Transfer outgoing(Node node, Address to) {
        Memory memory =
                node.buffer(kind, size + 2 * GUARD).fill(GUARD, size, id).memory();
        return new Transfer()
                .peer(node.peer(to))
                .tag(tag)
                .context(id)
                .level(level)
                .add(memory, GUARD, size);
    }

    /** Returns the transfer of this message's receive, into a new {@link #target}. */
    public Transfer incoming(Node node) {
        Buffer buffer = node.keep("message " + id, node.buffer(kind, size + 2 * GUARD));
        return new Transfer().tag(tag).context(id).add(buffer.memory(), GUARD, size);
    }

    /** Returns the buffer of this message's latest receive. */
    public Buffer target(Node node) {
        return node.kept("message " + id, Buffer.class);
    }

    /** Posts a send of this message's family. */
    public void send(Node node, Transfer transfer) {
        node.post(endpoint -> isTagged ? endpoint.trySendTagged(transfer) : endpoint.trySend(transfer));
    }

    void send(Node node, Address to) {
        send(node, outgoing(node, to));
    }

    /** Posts a receive of this message's family. */
    public void receive(Node node, Transfer transfer) {
        node.post(endpoint -> isTagged ? endpoint.tryReceiveTagged(transfer) : endpoint.tryReceive(transfer));
    }

    void receive(Node node) {
        receive(node, incoming(node));
    }

    void checkSent(Node node) {
        checkEntry(node.next(id).success(), CompletionFlag.SEND);
    }

    void checkReceived(Node node) {
        Outcome outcome = node.next(id).success();
        checkEntry(outcome, CompletionFlag.RECEIVE);
        assertEquals(tag, outcome.tag(), () -> "the tag of " + this);
        checkBytes(node);
    }

    /** Fails the test unless the receive's buffer starts with this message, and nothing else has been written. */
    public void checkBytes(Node node) {
        target(node).check(GUARD, size, id);
    }

    private void checkEntry(Outcome outcome, CompletionFlag direction) {
        assertEquals(size, outcome.byteCount(), () -> "the length of " + this);
        assertTrue(
                outcome.is(direction) && outcome.is(isTagged ? CompletionFlag.TAGGED : CompletionFlag.MESSAGE),
                () -> "the flags of " + this + " in " + outcome);
    }
}
