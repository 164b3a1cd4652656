package io.jfabric.conformance.harness;

import io.jfabric.Address;
import io.jfabric.RemoteAccess;
import io.jfabric.RemoteRegion;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.stream.Stream;

/** The other side of a test: a node in this process or in another. */
public sealed interface Partner permits Node, Child {
    /** Work with a result. What it captures and returns must be serializable, or a value of the fabric API. */
    @FunctionalInterface
    interface Task<T> extends java.io.Serializable {
        /** Does the work. */
        T call(Node node) throws Exception;
    }

    /** Work without a result. */
    @FunctionalInterface
    interface Step extends java.io.Serializable {
        /** Does the work. */
        void run(Node node) throws Exception;
    }

    /** Returns the address of the node's endpoint. */
    Address address();

    /** Runs a task on the node, and returns or throws as the task does. */
    <T> T call(Task<T> task);

    /** Runs a step on the node. */
    default void run(Step step) {
        boolean _ = call(node -> {
            step.run(node);
            return true;
        });
    }

    /** Ends the node without warning: a process is killed, and a node of this process is closed. */
    void kill();

    /** Stops or resumes the polling of the node by its testbed. */
    default void setPaused(boolean paused) {
        run(node -> node.setPaused(paused));
    }

    /** Drives the nodes of the partner's process until they have long had nothing to do. */
    default void settle() {
        run(node -> node.testbed().settle());
    }

    /** Waits for the oldest outcome, good or bad. */
    default Outcome next() {
        return call(Node::next);
    }

    /** Waits for the oldest outcome with a context. */
    default Outcome next(long context) {
        return call(node -> node.next(context));
    }

    /** Returns the outcomes that have been read and not taken. */
    default List<Outcome> unread() {
        return call(Node::unread);
    }

    /** Posts the sends of some messages, in order. */
    default void send(Partner to, Message... messages) {
        Address target = to.address();
        run(node -> Stream.of(messages).forEach(message -> message.send(node, target)));
    }

    /** Waits until the sends of some messages have succeeded. */
    default void sent(Message... messages) {
        run(node -> Stream.of(messages).forEach(message -> message.checkSent(node)));
    }

    /** Posts a receive for each of some messages, in order. */
    default void receive(Message... messages) {
        run(node -> Stream.of(messages).forEach(message -> message.receive(node)));
    }

    /** Waits until the receives of some messages have succeeded, with the right entries and bytes. */
    default void received(Message... messages) {
        run(node -> Stream.of(messages).forEach(message -> message.checkReceived(node)));
    }

    /** Sends messages, and waits until both sides have seen them right. */
    default void transfer(Partner to, Message... messages) {
        to.receive(messages);
        send(to, messages);
        to.received(messages);
        sent(messages);
    }

    /** Shares a new zeroed buffer, for reading and writing unless some access is named. */
    default RemoteRegion share(MemoryKind kind, long byteSize, RemoteAccess... access) {
        return call(node -> {
            Buffer buffer = node.buffer(kind, byteSize);
            RemoteRegion region =
                    node.endpoint().share(buffer.region(), access.length == 0 ? RemoteAccess.values() : access);
            node.keep(region.toText(), buffer);
            return region;
        });
    }

    /** Runs a step on the buffer of a region from {@link #share}. */
    default void at(RemoteRegion region, Buffer.Step step) {
        run(node -> step.run(node.kept(region.toText(), Buffer.class)));
    }

    /** Returns the bytes of such a region. */
    default ByteBuffer bytesOf(RemoteRegion region) {
        byte[] bytes = call(node -> node.kept(region.toText(), Buffer.class).bytes());
        return ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder());
    }
}
