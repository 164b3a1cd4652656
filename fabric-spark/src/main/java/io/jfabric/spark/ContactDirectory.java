package io.jfabric.spark;

import io.jfabric.spark.transfer.Contact;
import io.jfabric.spark.transfer.FabricPath;
import java.util.AbstractMap;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import org.apache.spark.SparkEnv;
import org.apache.spark.rpc.RpcAddress;
import org.apache.spark.rpc.RpcCallContext;
import org.apache.spark.rpc.RpcEndpointRef;
import org.apache.spark.rpc.RpcEnv;
import org.apache.spark.rpc.ThreadSafeRpcEndpoint;
import org.apache.spark.util.RpcUtils;
import scala.PartialFunction;
import scala.reflect.ClassTag;
import scala.runtime.BoxedUnit;

/**
 * The driver's list of each executor's contacts, by the name of the path. It is reached by Spark's RPC, and so is as
 * private to the application as that is. Messages use only the JDK's classes, since Spark reads them without the user's jars.
 */
final class ContactDirectory implements ThreadSafeRpcEndpoint {
    private static final String NAME = "jfabric-shuffle";

    private final RpcEnv rpc;
    private final Map<String, Map<String, String>> byExecutor = new HashMap<>();
    private final Map<RpcAddress, String> executors = new HashMap<>();

    private ContactDirectory(RpcEnv rpc) {
        this.rpc = rpc;
    }

    static void start(RpcEnv rpc) {
        rpc.setupEndpoint(NAME, new ContactDirectory(rpc));
    }

    @Override
    public RpcEnv rpcEnv() {
        return rpc;
    }

    @Override
    @SuppressWarnings("unchecked") // the messages are those of Client
    public PartialFunction<Object, BoxedUnit> receiveAndReply(RpcCallContext call) {
        return PartialFunction.fromFunction(message -> {
            if (message instanceof Map.Entry<?, ?> entry) {
                byExecutor.put((String) entry.getKey(), (Map<String, String>) entry.getValue());
                executors.put(call.senderAddress(), (String) entry.getKey());
                call.reply(Map.of());
            } else {
                call.reply(byExecutor.getOrDefault((String) message, Map.of()));
            }
            return BoxedUnit.UNIT;
        });
    }

    @Override
    public void onDisconnected(RpcAddress address) {
        byExecutor.remove(executors.remove(address));
    }

    /** An executor's side. Its calls wait for the driver. */
    static final class Client {
        private final RpcEndpointRef driver;

        Client(SparkEnv env) {
            driver = RpcUtils.makeDriverRef(NAME, env.conf(), env.rpcEnv());
        }

        void publish(String executor, Map<FabricPath, Contact> contacts) {
            Map<String, String> texts = new HashMap<>();
            contacts.forEach((path, contact) -> texts.put(path.name(), contact.toText()));
            var _ = ask(new AbstractMap.SimpleImmutableEntry<>(executor, texts));
        }

        /** Returns an executor's contacts, of which one that has gone or has no fabric has none. */
        Map<FabricPath, Contact> lookUp(String executor) {
            Map<FabricPath, Contact> contacts = new EnumMap<>(FabricPath.class);
            ask(executor).forEach((path, text) -> contacts.put(FabricPath.valueOf(path), Contact.parse(text)));
            return contacts;
        }

        private Map<String, String> ask(Object message) {
            return driver.askSync(message, ClassTag.apply(Map.class));
        }
    }
}
